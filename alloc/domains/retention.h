/* Retention: how many of the depot's warm slabs should go back to the system, and when. This only
 * counts; the depot does the giving back.
 *
 * Warm slabs are due when they have not been needed for some major cycles in a row. Memory that
 * goes back costs a fault for each page when it is needed again. So each of the three rules below
 * keeps more, for a while, after it has been regretted.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_RETENTION_H
#define TREEALLOC_ALLOC_DOMAINS_RETENTION_H

#include "alloc/domains/slabs.h"

/* Gc.full_major runs three cycles, and must not pass for a quiet time. */
enum { TA_LEAST_PATIENCE = 3 };

struct ta_wait {
  uint32_t cycles;   /* so far */
  size_t idle_slabs; /* the fewest warm slabs at any moment of those */
};

/* Starts all zero, but for `patience`, which is TA_LEAST_PATIENCE. */
struct ta_retention {
  /* After waiting. A long wait lasts for `patience` cycles, and a short one for the least. */
  uint32_t patience;
  struct ta_wait long_wait, short_wait;
  size_t held_slabs;      /* were missed, and now go back only after a long wait */
  size_t recent_slabs;    /* given back lately */
  size_t regretted_slabs; /* how many of those had to be faulted in again */
  uint32_t recent_cycles; /* since the last of those went or came */
  size_t missing_cycles;  /* since the first of them went */

  /* To make up for new memory. */
  size_t settled_slabs; /* `peak_slabs`, as of its last rise by an eighth */
  size_t limited_slabs; /* given back for this reason since then; the depot adds to it */

  /* In compactions. */
  size_t compacted_slabs;  /* were warm at the last one */
  size_t large_slabs;      /* lent for large blocks since then; the depot adds to it */
  size_t needed_slabs;     /* the same figure, as the last compaction took it */
  size_t vain_compactions; /* in a row: large blocks needed the memory of each again */
};

/* The warm slabs that a heap of this size keeps for its ups and downs. */
static inline size_t ta_retention_slack(size_t heap_slabs) {
  return TA_HUGE_PAGE_SLABS + heap_slabs / 8;
}

static inline bool ta_retention_is_patient(const struct ta_retention *retention) {
  return retention->patience > TA_LEAST_PATIENCE;
}

/* The number of warm slabs has fallen to `slabs`. */
void ta_retention_note_warm(struct ta_retention *retention, size_t slabs);

/* These went back after a wait, or in the place of one. */
void ta_retention_note_given_back(struct ta_retention *retention, size_t slabs);

/* One or more slabs were lent that were not resident. */
void ta_retention_note_cold(struct ta_retention *retention, size_t slabs);

/* Counts a major cycle. Returns how many slabs are due now, if `due_slabs` were before. */
size_t ta_retention_end_cycle(struct ta_retention *retention,
                              const struct ta_depot_figures *figures, size_t due_slabs);

/* How many warm slabs should make up for the cold ones that have just been lent. */
size_t ta_retention_excess(struct ta_retention *retention, const struct ta_depot_figures *figures);

/* Counts a Gc.compact, and returns how many warm slabs may stay. That is none, unless large blocks
 * have needed most of the memory of each of the last few compactions again. Then it is about as
 * much as they take, up to 64 MiB. */
size_t ta_retention_compact(struct ta_retention *retention, size_t warm_slabs);

#endif
