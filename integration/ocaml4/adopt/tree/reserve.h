/* The reserve is the untouched end of the newest chunk: a hole that counts as free, but is kept out
 * of the index until no other hole fits.
 *
 * The tree picks the lowest hole that fits, and malloc tends to put each new chunk below the last.
 * Without the reserve, fresh memory would be used first, and all of it would become resident while
 * older holes stayed empty. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_RESERVE_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_RESERVE_H

#include "alloc/heap.h"

/* Starts all zero. */
struct ta_reserve {
  ta_word *start, *end;
};

/* Makes a new, empty chunk the reserve, and moves what is left of the old reserve to the index. The
 * caller has already called ta_heap_add_chunk on the chunk. */
void ta_reserve_replace(struct ta_reserve *reserve, struct ta_heap *heap, ta_word *chunk,
                        size_t words);

/* Moves enough of the reserve to the index for a block of `words`, or all of it if it has less. */
void ta_reserve_draw(struct ta_reserve *reserve, struct ta_heap *heap, size_t words);

/* Where ta_sweep has to stop in the chunk that ends at `limit`: before the reserve, which it would
 * otherwise take for a hole of the index and merge. */
static inline const ta_word *ta_reserve_sweep_limit(const struct ta_reserve *reserve,
                                                    const ta_word *limit) {
  return limit == reserve->end ? reserve->start : limit;
}

#endif
