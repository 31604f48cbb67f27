#include "timer/course.h"

#include "timer/recorder.h"

#include <string.h>

enum { OPEN_CYCLES = 4 };

/* The stages at which the latest cycles began to mark. `at` is 0 if that was not seen. */
static struct ta_stage markings[OPEN_CYCLES];

static struct ta_stage stage_now(void) {
  const uint64_t major_words = ta_recorder_total(TA_MAJOR_WORDS);
  return (struct ta_stage){.at = ta_record->domains[0].last_at,
                           .allocated_words =
                               ta_recorder_total(TA_MINOR_WORDS) +
                               ta_excess(major_words, ta_recorder_total(TA_PROMOTED_WORDS)),
                           .major_words = major_words,
                           .heap_words = ta_record->head.heap_bytes / sizeof(uint64_t)};
}

/* The last stage is always the latest. It stays only if it is a gap away from the one before. When
 * the list is full, every second stage is dropped, and the gap widens to match. */
static void add(struct ta_course *course, struct ta_stage stage) {
  struct ta_stage *const stages = course->stages;
  size_t count = ta_least(course->count, TA_STAGES);
  if (count >= 2 &&
      stages[count - 1].allocated_words - stages[count - 2].allocated_words <= course->gap_words)
    count--;
  if (count == TA_STAGES) {
    count /= 2;
    for (size_t i = 1; i < count; i++)
      stages[i] = stages[2 * i];
    course->gap_words = stage.allocated_words / count;
  }
  stages[count] = stage;
  course->count = count + 1;
}

void ta_course_advance(void) {
  add(&ta_record->progress, stage_now());
}

void ta_course_marking_starts(uint64_t cycle) {
  struct ta_stage stage = stage_now();
  stage.weak_keys = ta_recorder_total(TA_WEAK_KEYS);
  ta_recorder_lock();
  markings[cycle % OPEN_CYCLES] = stage;
  ta_recorder_unlock();
}

void ta_course_marked(uint64_t cycle, uint64_t live_words) {
  struct ta_stage *const stage = &markings[cycle % OPEN_CYCLES];
  ta_recorder_lock();
  stage->live_words = live_words;
  if (stage->at != 0)
    add(&ta_record->markings, *stage);
  stage->at = 0;
  ta_recorder_unlock();
}

void ta_course_forget(void) {
  memset(markings, 0, sizeof markings);
}
