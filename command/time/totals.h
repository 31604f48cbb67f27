/* Sums the figures of any number of records, and writes the sums as JSON. */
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

/* Sets in `object` the keys under "Figures" in docs/time-json.md. */
void ta_totals_describe(const struct ta_totals *totals, json_t *object);

/* Sets gc_s and each phase's seconds. */
void ta_phases_describe(const uint64_t counts[TA_COUNTS], unsigned gaps, json_t *object);

/* Whether the collector's times are known in spite of these flags of enum ta_gap. */
static inline bool ta_has_times(unsigned gaps) {
  return (gaps & (TA_GAP_HOOKS | TA_GAP_EVENTS | TA_GAP_DOMAINS)) == 0;
}

#endif
