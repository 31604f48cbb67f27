/* Coalescing on sweep. The host walks each chunk upwards: it whitens live blocks, notes holes in
 * *heap->last_hole, and calls ta_sweep on each white block, fragments included. */
#ifndef TREEALLOC_ALLOC_SWEEP_H
#define TREEALLOC_ALLOC_SWEEP_H

#include "alloc/heap.h"

static inline void ta_sweep_begin(struct ta_heap *heap) {
  *heap->last_hole = 0;
  heap->prefetched = 0;
}

/* Turns the run of dead blocks and holes around `dead` into one hole, running each finaliser once,
 * and returns the next header to sweep, at most `limit`. Needs no memory.
 *
 * The host charges its slice for `dead` alone, so the rest of the run is work that it does not
 * know of. That is paid from heap->sweep_allowance, in blocks. When the allowance is spent, a call
 * stops at the next dead block, and leaves the unfinished hole in the bump region, where the next
 * call extends it in constant time. */
ta_word *ta_sweep(struct ta_heap *heap, ta_word *dead, const ta_word *limit);

/* What a sweep of OCaml 5's heap has met. Sizes include headers. */
struct ta_swept {
  size_t live_words;
  size_t dead_words, dead_blocks;
};

/* The whole of the host's walk for OCaml 5, which leaves live headers as they are: sweeps every
 * header from `cursor` to below `limit`, adds to `swept`, and returns the next header, which a
 * block that crosses `limit` puts beyond it. Blocks of the colour `dead` are dead, and so is any
 * header without fields. A hole at `cursor` is joined to one that ends there. The allowance is
 * unlimited. */
ta_word *ta_sweep_range(struct ta_heap *heap, ta_word *cursor, const ta_word *limit,
                        enum ta_colour dead, struct ta_swept *swept);

#endif
