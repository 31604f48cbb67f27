/* Coalescing on sweep, for a host that walks each chunk upwards itself, as OCaml 4 does. It whitens
 * live blocks, notes holes in *heap->last_hole, and calls ta_sweep on each white block, fragments
 * included. domains/sweeper.h has the whole walk for OCaml 5. */
#ifndef TREEALLOC_ALLOC_SWEEP_H
#define TREEALLOC_ALLOC_SWEEP_H

#include "alloc/heap.h"
#include "alloc/landmarks.h"

/* Far enough ahead to hide a miss while headers are chased one after another. */
enum { TA_SWEEP_AHEAD_WORDS = 512 };

static inline void ta_sweep_begin(struct ta_heap *heap) {
  *heap->last_hole = 0;
  heap->prefetched = 0;
}

/* Forgets a dead block's landmark, and runs its finaliser. */
static inline void ta_sweep_bury(struct ta_heap *heap, ta_word *block, ta_word header) {
  if (__builtin_expect(ta_words(header) > TA_LANDMARK_WORDS, 0)) {
    ta_landmark_erase(&heap->holes.radix, block);
    ta_landmarks_look_ahead(&heap->holes.radix, block, &heap->prefetched);
  }
  ta_finalise(block);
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
