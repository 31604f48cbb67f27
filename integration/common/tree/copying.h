/* What the copiers of OCaml 4 and OCaml 5 have in common. */
#ifndef TREEALLOC_INTEGRATION_COMMON_TREE_COPYING_H
#define TREEALLOC_INTEGRATION_COMMON_TREE_COPYING_H

#include "alloc/block.h"
#include "alloc/bounds.h"

#include <string.h>

enum { TA_REMEMBERED_AHEAD = 16, TA_NEARBY_WORDS = 128 };

/* Whether `word` points into a range. One branch does for both tests, because the rotation moves
 * an integer's tag bit to the top. */
static inline __attribute__((always_inline)) bool
ta_points_into(uintptr_t start, uintptr_t half_bytes, ta_word word) {
  const uintptr_t offset = word - start;
  return (offset >> 1 | offset << 63) < half_bytes;
}

/* Remembered fields lie anywhere in the heap, so they are fetched some entries early, and the young
 * blocks that they point to half as early. `count` entries are left. */
static inline __attribute__((always_inline)) void ta_prefetch_remembered(intptr_t *const *entries,
                                                                         size_t count) {
  if (count <= TA_REMEMBERED_AHEAD)
    return;
  const intptr_t field = __atomic_load_n(entries[TA_REMEMBERED_AHEAD / 2], __ATOMIC_RELAXED);
  __builtin_prefetch(entries[TA_REMEMBERED_AHEAD], 1);
  __builtin_prefetch((const ta_word *)field - 1, 1);
}

/* The minor heap is larger than the nearer caches. A list or a tree leads through it in one
 * direction or the other, so the memory on both sides of a moved block is fetched. */
static inline __attribute__((always_inline)) void ta_prefetch_nearby(const ta_word *young) {
  __builtin_prefetch(young + TA_NEARBY_WORDS, 1);
  __builtin_prefetch(young - TA_NEARBY_WORDS, 1);
}

static inline __attribute__((always_inline)) void ta_copy_pair(ta_word *block, const ta_word *young,
                                                               size_t first) {
  memcpy(block + first, young + first, 2 * sizeof(ta_word));
}

/* Copies a block from field 1 on, and perhaps the two words before that. The sizes of strings are
 * hard to predict, so up to eight words are copied with no branch, in pairs that may overlap. */
static inline __attribute__((always_inline)) void ta_copy_rest(ta_word *block, const ta_word *young,
                                                               size_t words) {
  const size_t last = words - 2;
  ta_copy_pair(block, young, ta_smaller(2, last));
  ta_copy_pair(block, young, ta_smaller(4, last));
  for (size_t first = 6; first < last; first += 2)
    ta_copy_pair(block, young, first);
  ta_copy_pair(block, young, last);
}

#endif
