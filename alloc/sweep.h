/* Coalescing on sweep. The host walks each chunk upwards: it whitens live blocks, notes holes in
 * *heap->last_hole, and calls ta_sweep on each white block, fragments included. */
#ifndef TREEALLOC_ALLOC_SWEEP_H
#define TREEALLOC_ALLOC_SWEEP_H

#include "alloc/heap.h"

static inline void ta_sweep_begin(struct ta_heap *heap) {
  *heap->last_hole = 0;
}

/* Turns the run of dead blocks and holes around `dead` into one hole, running each finaliser once,
 * and returns the next header to sweep, at most `limit`. Needs no memory.
 *
 * The host charges its slice for `dead` alone, so the rest of the run is work that it does not
 * know of. That is paid from heap->sweep_allowance, in blocks. When the allowance is spent, a call
 * stops at the next dead block, and leaves the unfinished hole in the bump region, where the next
 * call extends it in constant time. */
ta_word *ta_sweep(struct ta_heap *heap, ta_word *dead, const ta_word *limit);

#endif
