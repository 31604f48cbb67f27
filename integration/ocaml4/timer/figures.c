#include "integration/ocaml4/timer/figures.h"

#include "integration/common/timer/weak.h"
#include "integration/ocaml4/timer/internals.h"
#include "integration/ocaml4/timer/watch.h"
#include "timer/course.h"
#include "timer/culprits.h"
#include "timer/recorder.h"

static uint64_t counts_at_fork[TA_COUNTS];

/* As ta_figures_notice_heap last saw them. */
static struct {
  intnat cycles;
  uint64_t heap_words, free_words, major_words, major_words_at_cycle_start;
} last;

static void read_counts(uint64_t *counts, const uint64_t *base) {
  const struct {
    enum ta_count count;
    uint64_t value;
  } readings[] = {{TA_MINOR_WORDS, ta_minor_words()},
                  {TA_PROMOTED_WORDS, (uint64_t)(int64_t)Caml_state->stat_promoted_words},
                  {TA_MAJOR_WORDS, ta_major_allocated_words()},
                  {TA_FORCED_CYCLES, (uint64_t)Caml_state->stat_forced_major_collections},
                  {TA_MINOR_COLLECTIONS, (uint64_t)Caml_state->stat_minor_collections},
                  {TA_MAJOR_CYCLES, (uint64_t)Caml_state->stat_major_collections},
                  {TA_COMPACTIONS, (uint64_t)Caml_state->stat_compactions}};
#pragma GCC unroll 8
  for (size_t i = 0; i < sizeof readings / sizeof *readings; i++)
    counts[readings[i].count] = ta_excess(readings[i].value, base[readings[i].count]);
}

static void publish_startup(void) {
  ta_record->startup_settings = (struct ta_settings){
      ta_watch_allocator(caml_init_policy), caml_init_minor_heap_wsz,     caml_init_percent_free,
      caml_init_custom_major_ratio,         caml_init_custom_minor_ratio, caml_init_policy,
      caml_init_max_percent_free,           caml_init_heap_chunk_sz};
  /* Round the minor heap's size as the runtime does. Otherwise it would differ from the size in
   * effect, as if the program had called Gc.set. */
  uint64_t *const words = &ta_record->startup_settings.minor_heap_words;
  const uint64_t page_words = Wsize_bsize(Page_size);
  ta_raise_to(words, Minor_heap_min);
  *words = (ta_least(*words, Minor_heap_max) + page_words - 1) / page_words * page_words;
  if (!ta_is_native() && caml_exe_name != NULL)
    ta_recorder_name_bytecode(caml_exe_name);
}

void ta_figures_publish(void) {
  if (ta_record->settings.allocator == TA_NO_ALLOCATOR)
    publish_startup();
  read_counts(ta_record->domains[0].counts, counts_at_fork);
  const struct ta_settings settings = {ta_watch_allocator(caml_allocation_policy),
                                       Caml_state->minor_heap_wsz,
                                       caml_percent_free,
                                       caml_custom_major_ratio,
                                       caml_custom_minor_ratio,
                                       caml_allocation_policy,
                                       caml_percent_max,
                                       caml_major_heap_increment};
  ta_recorder_publish(&settings, (uint64_t)Caml_state->stat_heap_wsz);
  ta_raise_to(&ta_record->head.peak_heap_bytes,
              Bsize_wsize((uint64_t)Caml_state->stat_top_heap_wsz));
}

/* The heap has just grown. Returns a lower bound on the space that was free then, but in holes too
 * small to use. It is what was free at the last look, less all that has been allocated since. After
 * a minor collection there is a second bound: promotion grows the heap by the smallest chunk at a
 * time, so any free space beyond one such chunk was there before. */
static uint64_t unusable_words(uint64_t allocated_words, bool after_minor) {
  uint64_t words = ta_excess(last.free_words, allocated_words);
  if (after_minor && ta_watch_allocator(caml_allocation_policy) != TA_TREE)
    ta_raise_to(&words, ta_excess(caml_fl_cur_wsz, caml_clip_heap_chunk_wsz(0)));
  return words;
}

static void count_cycles(uint64_t live_words) {
  ta_figures_publish();
  ta_recorder_publish_live(live_words);
  ta_course_marked((uint64_t)Caml_state->stat_major_collections - 1, live_words);
  for (intnat cycle = last.cycles; cycle < Caml_state->stat_major_collections; cycle++)
    ta_culprits_count_cycle();
}

void ta_figures_notice_heap(bool after_minor) {
  const uint64_t heap_words = (uint64_t)Caml_state->stat_heap_wsz,
                 major_words = ta_major_allocated_words();
  if (heap_words > last.heap_words && last.heap_words != 0) {
    uint64_t *const counts = ta_record->domains[0].counts;
    const uint64_t grown_words = heap_words - last.heap_words;
    const uint64_t unusable = unusable_words(major_words - last.major_words, after_minor);
    counts[TA_GROWN_WORDS] += grown_words;
    counts[TA_GROWN_IN_VAIN_WORDS] +=
        (uint64_t)((double)grown_words * (double)unusable / (double)last.heap_words);
  }
  /* A cycle has ended. The words in use are those that it marked, which are the live data, and
   * those allocated since it began, which survive it whether they are live or not. */
  if (Caml_state->stat_major_collections != last.cycles)
    count_cycles(
        ta_excess(heap_words - caml_fl_cur_wsz, major_words - last.major_words_at_cycle_start));
  last.cycles = Caml_state->stat_major_collections;
  last.heap_words = heap_words;
  last.free_words = caml_fl_cur_wsz;
  last.major_words = major_words;
}

void ta_figures_cycle_starts(void) {
  const uint64_t cycles = (uint64_t)Caml_state->stat_major_collections;
  last.major_words_at_cycle_start = ta_major_allocated_words();
  ta_figures_publish();
  ta_weak_marking_starts(cycles + 1);
  ta_course_marking_starts(cycles);
}

/* Repeats the runtime's sum for how much of a cycle a slice must do. That is the larger of two
 * shares: one for the words allocated, and one for the resources that custom blocks have declared.
 * Whatever the second adds is counted as the custom blocks' doing. */
void ta_figures_slice_starts(void) {
  static const double unit = 1e9;
  uint64_t *const counts = ta_record->domains[0].counts;
  const double overhead = (double)caml_percent_free;
  const double for_words = (double)caml_allocated_words * 1.5 * (100 + overhead) / overhead /
                           (double)Caml_state->stat_heap_wsz;
  const double for_custom =
      caml_extra_heap_resources > for_words ? caml_extra_heap_resources - for_words : 0;
  counts[TA_PACE] += (uint64_t)(int64_t)((for_words + for_custom) * unit);
  counts[TA_CUSTOM_PACE] += (uint64_t)(int64_t)(for_custom * unit);
}

void ta_figures_forget(void) {
  static const uint64_t nothing[TA_COUNTS];
  read_counts(counts_at_fork, nothing);
}
