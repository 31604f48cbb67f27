/* The figures of some processes, summed. */
#ifndef TREEALLOC_COMMAND_TIME_TOTALS_H
#define TREEALLOC_COMMAND_TIME_TOTALS_H

#include "timer/record.h"

#include <jansson.h>

/* Starts all zero. */
struct ta_totals {
  uint64_t processes, cpu_ns;
  uint64_t counts[TA_COUNTS];
  uint64_t pauses[TA_PAUSE_BUCKETS];
  uint64_t max_pause_ns, max_stack_bytes, peak_heap_bytes, peak_live_bytes, peak_rss_bytes;
  unsigned gaps;
  bool has_counts;
};

void ta_totals_add(struct ta_totals *totals, const struct ta_record *record);

/* Sets the keys that docs/time-json.md calls figures. */
void ta_totals_describe(const struct ta_totals *totals, json_t *object);

/* Sets gc_s and each phase's seconds. */
void ta_phases_describe(const uint64_t counts[TA_COUNTS], unsigned gaps, json_t *object);

static inline bool ta_has_times(unsigned gaps) {
  return (gaps & (TA_GAP_HOOKS | TA_GAP_EVENTS | TA_GAP_DOMAINS)) == 0;
}

#endif
