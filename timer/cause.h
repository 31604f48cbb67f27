/* The reasons for which the collector works, or memory is taken. The module writes them into the
 * record, and the command names them. */
#ifndef TREEALLOC_TIMER_CAUSE_H
#define TREEALLOC_TIMER_CAUSE_H

#include <stdbool.h>
#include <stdint.h>

enum ta_cause {
  TA_BY_PROMOTION, /* the usual one: the minor heap fills, and its survivors pace the cycles */
  TA_BY_LARGE_BLOCKS,
  TA_BY_CUSTOM_BLOCKS,
  TA_BY_REMEMBERED_SET,
  TA_BY_ARRAY_MAKE, /* it empties the minor heap before it fills a large array with a young value */
  TA_BY_GC_MINOR,
  TA_BY_GC_MAJOR_SLICE,
  TA_BY_GC_MAJOR,
  TA_BY_GC_FULL_MAJOR,
  TA_BY_GC_COMPACT,
  TA_BY_GC_STAT,
  TA_BY_RECURSION, /* starts no collection, but makes each scan a deep stack */
  TA_CAUSES
};

/* Whether this is a call that finishes a major cycle. */
static inline bool ta_cause_forces_cycles(enum ta_cause cause) {
  return cause >= TA_BY_GC_MAJOR && cause <= TA_BY_GC_STAT;
}

/* The cause's name in the reports. */
static inline const char *ta_cause_name(uint64_t cause) {
  static const char *const names[TA_CAUSES] = {"promotion",      "large_blocks", "custom_blocks",
                                               "remembered_set", "Array.make",   "Gc.minor",
                                               "Gc.major_slice", "Gc.major",     "Gc.full_major",
                                               "Gc.compact",     "Gc.stat",      "recursion"};
  return names[cause < TA_CAUSES ? cause : TA_BY_PROMOTION];
}

#endif
