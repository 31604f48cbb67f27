/* Runs: holes of lanes that are lent to the copier, which allocates many small blocks in a row.
 *
 * Taking a block from a lane updates the hole's header, its link, the leaf and three counts, and
 * the next block of that size has to wait for those. A run is a long hole that has left the index,
 * so a block from it costs one addition:
 *
 *    a lane of 3      | 3 | 3 | 3 | 3 |    no header    | 3 | 3 |hole| 3 |
 *                         ^ start     ^ next            ^ end
 *
 * While a run is open, the heap cannot be walked and its figures are out of date. So nothing else
 * may use the heap until ta_runs_close.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_RUNS_H
#define TREEALLOC_ALLOC_DOMAINS_RUNS_H

#include "alloc/domains/local.h"

/* Starts all zero, but for `local`. The arrays have a run for each size that has lanes, which is
 * closed if `next` is NULL. */
struct ta_runs {
  ta_word *next[TA_MOST_LANE_WORDS + 1];
  ta_word *limit[TA_MOST_LANE_WORDS + 1]; /* `end`, unless that lies beyond the lane */
  ta_word *start[TA_MOST_LANE_WORDS + 1], *end[TA_MOST_LANE_WORDS + 1];
  struct ta_local *local;
  size_t words; /* of all blocks so far, but for those in open runs */
};

/* The common case of ta_runs_allocate, for inlining. False only means that it has to be called. */
static inline __attribute__((always_inline)) bool
ta_runs_allocate_quickly(struct ta_runs *runs, size_t words, ta_word **block) {
  if (__builtin_expect(words > TA_MOST_LANE_WORDS, 0))
    return false;
  *block = runs->next[words];
  const uintptr_t next = (uintptr_t)*block + words * sizeof(ta_word);
  if (__builtin_expect(next > (uintptr_t)runs->limit[words], 0))
    return false;
  runs->next[words] = (ta_word *)next;
  __builtin_prefetch(*block + TA_REUSE_AHEAD_WORDS, 1);
  return true;
}

/* As ta_local_allocate, for a dense block that ta_runs_allocate_quickly has refused. It closes the
 * runs if it has to sweep, so the caller has written the header of every earlier block. */
ta_word *ta_runs_allocate(struct ta_runs *runs, size_t words);

/* Puts what is left of each run back in the index, and counts its blocks. */
void ta_runs_close(struct ta_runs *runs);

#endif
