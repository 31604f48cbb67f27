/* The untouched end of the newest chunk: a hole that is counted as free, but kept out of the index.
 *
 * malloc tends to put each chunk below the last. The lowest hole that fits would then be fresh
 * memory, and all of it would become resident while older holes stay empty. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_RESERVE_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_RESERVE_H

#include "alloc/heap.h"

/* Starts all zero. */
struct ta_reserve {
  ta_word *start, *end;
};

/* Makes a covered chunk, which is all free, the reserve. The old one goes to the index. */
void ta_reserve_replace(struct ta_reserve *reserve, struct ta_heap *heap, ta_word *chunk,
                        size_t words);

/* Gives the index room for a block of `words`, or else all that there is. */
void ta_reserve_draw(struct ta_reserve *reserve, struct ta_heap *heap, size_t words);

/* Where ta_sweep has to stop in the chunk that ends at `limit`. */
static inline const ta_word *ta_reserve_sweep_limit(const struct ta_reserve *reserve,
                                                    const ta_word *limit) {
  return limit == reserve->end ? reserve->start : limit;
}

#endif
