#include "alloc/landmarks.h"

#include "alloc/keys.h"

/* GCC drops the calls of a function that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void prefetch_leaf(const struct ta_node *leaf) {
  for (uint64_t slots = leaf->landmarks; slots != 0; slots &= slots - 1) {
    const uintptr_t slot = (uintptr_t)__builtin_ctzll(slots);
    __builtin_prefetch((const void *)(leaf->base + (slot << TA_STRETCH_LOG) +
                                      ((uintptr_t)leaf->landmark_line[slot] << TA_LINE_LOG)));
  }
  for (unsigned granules = ta_keys_at_least(leaf->largest, 1); granules != 0;
       granules &= granules - 1)
    __builtin_prefetch(leaf->first[__builtin_ctz(granules)]);
}

void ta_landmarks_prefetch(const struct ta_radix *radix, uintptr_t start, uintptr_t end) {
  for (const struct ta_node *leaf = ta_radix_leaf_from(radix, start);
       leaf != NULL && leaf->base < end; leaf = ta_radix_next(leaf))
    if (ta_node_is_leaf(leaf) && leaf->landmarks != 0)
      prefetch_leaf(leaf);
}
