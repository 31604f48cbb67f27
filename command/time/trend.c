#include "command/time/trend.h"

#include "command/base/json.h"

#include <math.h>

enum { QUARTERS = 4, BYTES_PER_WORD = sizeof(uint64_t) };

static const struct ta_stage *last_of(const struct ta_course *course) {
  return &course->stages[course->count - 1];
}

static double between(uint64_t from, uint64_t to, double share) {
  return (double)from + ((double)to - (double)from) * share;
}

/* The figures when `words` had been allocated, on the line between the stages on either side. */
static struct ta_stage stage_at(const struct ta_course *course, double words) {
  struct ta_stage before = {.at = course->stages[0].at};
  for (const struct ta_stage *after = course->stages; after <= last_of(course); before = *after++) {
    if ((double)after->allocated_words <= words)
      continue;
    const double share = (words - (double)before.allocated_words) /
                         ((double)after->allocated_words - (double)before.allocated_words);
    return (struct ta_stage){(uint64_t)between(before.at, after->at, share),
                             (uint64_t)words,
                             (uint64_t)between(before.major_words, after->major_words, share),
                             (uint64_t)between(before.heap_words, after->heap_words, share),
                             (uint64_t)between(before.live_words, after->live_words, share),
                             (uint64_t)between(before.weak_keys, after->weak_keys, share)};
  }
  return before;
}

/* Of the words that entered the major heap in the second half of the measured part, the share by
 * which live data grew. */
static double kept_share(const struct ta_course *markings) {
  const struct ta_stage *const last = last_of(markings);
  const struct ta_stage middle = stage_at(markings, (double)last->allocated_words / 2);
  const uint64_t entered_words = ta_excess(last->major_words, middle.major_words);
  return fmin(
      (double)ta_excess(last->live_words, middle.live_words) / fmax((double)entered_words, 1), 1);
}

/* A growing heap has ever longer cycles, so the last to be measured may be half a run old. After
 * it, the same share is taken to stay live, as far as the heap has grown to hold that. */
static double live_words_at(const struct ta_record *record, double words) {
  const struct ta_stage *const last = last_of(&record->markings);
  if (words <= (double)last->allocated_words)
    return (double)stage_at(&record->markings, words).live_words;
  const struct ta_stage then = stage_at(&record->progress, words);
  const double kept_words =
      kept_share(&record->markings) * (double)ta_excess(then.major_words, last->major_words);
  return (double)last->live_words +
         fmin(kept_words, (double)ta_excess(then.heap_words, last->heap_words));
}

/* When the live data fell to about its last size, for good. */
static uint64_t settled_at(const struct ta_course *markings, uint64_t most_live_words) {
  const struct ta_stage *stage = last_of(markings);
  while (stage > markings->stages && stage[-1].live_words / 2 <= most_live_words)
    stage--;
  return stage->at;
}

static void describe_live(const struct ta_process *process, const struct ta_record *record,
                          json_t *trend) {
  const struct ta_stage *const end = last_of(&record->progress), *const last =
                                                                     last_of(&record->markings);
  const double all_words = (double)end->allocated_words;
  const uint64_t start_at = record->head.start_at, life_ns = ta_excess(process->seen_at, start_at);
  const uint64_t most_live_words =
      last->live_words + ta_excess(end->major_words, last->major_words);
  json_t *const quarters = json_array();
  for (unsigned i = 1; i <= QUARTERS; i++)
    json_array_append_new(
        quarters, ta_json_whole(BYTES_PER_WORD * live_words_at(record, all_words * i / QUARTERS)));
  json_object_update_new(
      trend,
      json_pack(
          "{so so so sf so so so s[oo]}", "live_bytes", quarters, "measured_share",
          ta_json_share(last->major_words, end->major_words), "stale_share",
          ta_json_share(ta_excess(process->seen_at, last->at), life_ns), "kept_share",
          kept_share(&record->markings), "allocating_share",
          ta_json_share(ta_excess(stage_at(&record->progress, 0.98 * all_words).at, start_at),
                        life_ns),
          "most_live_bytes", ta_json_words_as_bytes(most_live_words), "settled_share",
          ta_json_share(ta_excess(process->seen_at, settled_at(&record->markings, most_live_words)),
                        life_ns),
          "weak_keys",
          ta_json_count(stage_at(&record->markings, (double)last->allocated_words / 2).weak_keys),
          ta_json_count(last->weak_keys)));
}

/* The most that the minor heaps and the stacks can have taken. */
static uint64_t young_bytes(const struct ta_record *record) {
  uint64_t bytes = 0;
  for (const struct ta_domain *each = record->domains; each < record->domains + TA_DOMAINS; each++)
    if (each == record->domains || each->first_at != 0)
      bytes += BYTES_PER_WORD * record->settings.minor_heap_words + 2 * each->max_stack_bytes;
  return bytes;
}

/* A heap that has shrunk may still be resident, so its peak so far counts as explained. */
static json_t *unexplained_quarters(const struct ta_process *process,
                                    const struct ta_record *record) {
  const uint64_t start_at = record->head.start_at, life_ns = ta_excess(process->seen_at, start_at);
  json_t *const quarters = json_array();
  const struct ta_point *point = process->points, *const last = point + process->point_count - 1;
  for (unsigned i = 1; i <= QUARTERS; i++) {
    while (point < last && (i == QUARTERS || point[1].at <= start_at + life_ns / QUARTERS * i))
      point++;
    json_array_append_new(quarters,
                          ta_json_count(ta_excess(point->beyond_heap_bytes, young_bytes(record))));
  }
  return quarters;
}

json_t *ta_trend(const struct ta_process *process, const struct ta_record *record) {
  const uint64_t anonymous_bytes = record->head.anonymous_bytes;
  const uint64_t resident_bytes =
      ta_least(ta_excess(anonymous_bytes, young_bytes(record) + record->outside.held_bytes),
               record->head.peak_heap_bytes);
  json_t *const trend = json_pack(
      "{sn sn sn sn sn sn sn sn so so}", "live_bytes", "measured_share", "stale_share",
      "kept_share", "allocating_share", "most_live_bytes", "settled_share", "weak_keys",
      "resident_heap_bytes", ta_json_if(anonymous_bytes != 0, ta_json_count(resident_bytes)),
      "unexplained_bytes", ta_json_if(anonymous_bytes != 0, unexplained_quarters(process, record)));
  if (record->progress.count != 0 && record->markings.count != 0)
    describe_live(process, record, trend);
  return trend;
}
