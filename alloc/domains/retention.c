#include "alloc/domains/retention.h"

#include "alloc/bounds.h"

enum {
  MOST_PATIENCE = 64 * TA_LEAST_PATIENCE,
  LIMITED_SHARE = 128, /* see ta_retention_excess */
  REGRET_WAITS = 8,    /* for how many waits what went back counts as recent */
  MOST_VAIN_COMPACTIONS = 3,
  SPARED_BY_COMPACTION_SLABS = (64 << 20) / TA_SLAB_BYTES,
};

void ta_retention_note_warm(struct ta_retention *retention, size_t slabs) {
  retention->long_wait.idle_slabs = ta_smaller(retention->long_wait.idle_slabs, slabs);
  retention->short_wait.idle_slabs = ta_smaller(retention->short_wait.idle_slabs, slabs);
}

void ta_retention_note_given_back(struct ta_retention *retention, size_t slabs) {
  retention->recent_slabs += slabs;
  retention->recent_cycles = 0;
}

void ta_retention_note_cold(struct ta_retention *retention, size_t slabs) {
  retention->regretted_slabs =
      ta_smaller(retention->regretted_slabs + slabs, retention->recent_slabs);
  retention->recent_cycles = 0;
}

/* A heap that takes its memory back bit by bit needs a wait that is as long as that took. */
static void adjust_patience(struct ta_retention *retention, size_t peak_slabs) {
  const size_t recent_slabs = retention->recent_slabs;
  retention->missing_cycles += recent_slabs > 0;
  if (retention->regretted_slabs > recent_slabs / 2) {
    const size_t missed_slabs = recent_slabs + recent_slabs / 4; /* bursts vary */
    retention->held_slabs = ta_smaller(retention->held_slabs + missed_slabs, peak_slabs);
    do
      retention->patience = (uint32_t)ta_smaller(4 * (size_t)retention->patience, MOST_PATIENCE);
    while (retention->patience < ta_smaller(retention->missing_cycles, MOST_PATIENCE));
  } else if (++retention->recent_cycles <= REGRET_WAITS * retention->patience) {
    return;
  } else if (recent_slabs > 0 && ta_retention_is_patient(retention)) {
    retention->patience /= 4; /* what went back was not missed */
  }
  retention->recent_slabs = retention->regretted_slabs = 0;
  retention->missing_cycles = retention->recent_cycles = 0;
}

/* Counts a cycle. If the wait has then lasted for `cycles`, this starts another, and returns how
 * many slabs beyond the slack were idle throughout. Otherwise it returns 0. */
static size_t go_on_waiting(struct ta_wait *wait, const struct ta_depot_figures *figures,
                            uint32_t cycles) {
  if (++wait->cycles < cycles)
    return 0;
  const size_t idle_slabs = wait->idle_slabs;
  *wait = (struct ta_wait){.idle_slabs = figures->warm_slabs};
  return idle_slabs - ta_smaller(idle_slabs, ta_retention_slack(figures->lent_slabs));
}

size_t ta_retention_end_cycle(struct ta_retention *retention,
                              const struct ta_depot_figures *figures, size_t due_slabs) {
  adjust_patience(retention, figures->peak_slabs);
  const size_t long_idle_slabs = go_on_waiting(&retention->long_wait, figures, retention->patience);
  const size_t idle_slabs = go_on_waiting(&retention->short_wait, figures, TA_LEAST_PATIENCE);
  if (retention->short_wait.cycles == 0)
    due_slabs = idle_slabs - ta_smaller(idle_slabs, retention->held_slabs);
  retention->held_slabs -= ta_smaller(retention->held_slabs, long_idle_slabs);
  return ta_larger(due_slabs, long_idle_slabs);
}

/* A large block may need new memory while shorter runs lie warm. They then go back, so that the
 * resident size stays near the most that heaps ever held. If that keeps happening in a heap that
 * has stopped growing, the same memory is paid for again and again. So a part of all that has gone
 * back in this way may stay the next time, until it no longer happens. */
size_t ta_retention_excess(struct ta_retention *retention, const struct ta_depot_figures *figures) {
  const size_t most_slabs = figures->peak_slabs;
  if (most_slabs > retention->settled_slabs + retention->settled_slabs / 8) {
    retention->settled_slabs = most_slabs;
    retention->limited_slabs = 0;
  }
  const size_t resident_slabs = figures->lent_slabs + figures->annexed_slabs + figures->warm_slabs;
  const size_t allowed_slabs = most_slabs + ta_retention_slack(most_slabs / 2) +
                               ta_smaller(retention->limited_slabs / LIMITED_SHARE, most_slabs / 2);
  return resident_slabs - ta_smaller(resident_slabs, allowed_slabs);
}

size_t ta_retention_compact(struct ta_retention *retention, size_t warm_slabs) {
  size_t large_slabs = retention->large_slabs;
  /* Rounds differ, so a smaller one counts as nearly the last. One with no large block does not. */
  if (large_slabs > 0)
    large_slabs = ta_larger(large_slabs, retention->needed_slabs - retention->needed_slabs / 8);
  retention->needed_slabs = ta_smaller(large_slabs, 2 * warm_slabs);
  const bool was_vain =
      retention->compacted_slabs >= TA_UNIT_SLABS && large_slabs > retention->compacted_slabs / 2;
  retention->vain_compactions = was_vain ? retention->vain_compactions + 1 : 0;
  retention->compacted_slabs = warm_slabs;
  retention->large_slabs = 0;
  return retention->vain_compactions < MOST_VAIN_COMPACTIONS
             ? 0
             : ta_smaller(large_slabs, SPARED_BY_COMPACTION_SLABS);
}
