/* Lanes: slabs that are set aside for small blocks of one size.
 *
 * Where sizes mix, blocks that die at scattered times leave holes of every size, and the cells of a
 * new list end up all over the heap. Each is then a cache miss, for the copier, for the marker and
 * for the program. In a lane every hole fits, so the holes are filled in address order, and the
 * processor can fetch them ahead.
 *
 *    a mixed slab     | 3 | hole | 17         |hole| 6   |  hole      |    a list for each size
 *    a lane of 3      | 3 |  hole | 3 | 3 |hole| 3 |     hole     | 3 |    all in the bucket for 3
 *
 * A lane is only a way to index a slab's holes (see holes.h). Any block may lie in it, and it can
 * be dissolved at any time, which makes its holes available to every size. mixing.h says when.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_LANES_H
#define TREEALLOC_ALLOC_DOMAINS_LANES_H

#include "alloc/heap.h"

/* Lists, pairs, boxed numbers, the nodes of maps, short strings, and most closures and records. */
enum { TA_MOST_LANE_WORDS = 12 };

/* Makes a lane for blocks of `words` of the first whole slab in `hole`, which is in the tree.
 * Returns false if the hole covers no slab. */
bool ta_lanes_claim(struct ta_heap *heap, ta_word *hole, size_t words);

/* The same for a hole of its own choice. It finds one if any is as large as two slabs. */
bool ta_lanes_claim_any(struct ta_heap *heap, size_t words);

/* Dissolves the lowest lanes from `address` up that have a hole: at most 1 MiB of them, found among
 * at most 64 MiB of slabs. Returns the address at which to go on, or UINTPTR_MAX at the end. */
uintptr_t ta_lanes_dissolve_some(struct ta_heap *heap, uintptr_t address);

/* Dissolves every lane. */
void ta_lanes_dissolve_all(struct ta_heap *heap);

/* The common case of ta_heap_allocate when the bucket for `words` has a hole, which may be a larger
 * one of a lane. NULL only means that ta_heap_allocate has to be called.
 *
 * Whether anything is left of the hole is hard to predict, so there is no branch on it. If nothing
 * is, the header and the link of the rest go to the new block, which the caller overwrites. */
static inline __attribute__((always_inline)) ta_word *ta_lanes_take(struct ta_heap *heap,
                                                                    size_t words) {
  struct ta_node *const leaf = heap->holes.buckets.lowest[words];
  const ta_word link = leaf->small[words];
  ta_word *const block = ta_buckets_field(leaf, link) - 1;
  const ta_word header = block[0], next = block[1];
  const size_t rest_words = ta_words(header) - words;
  const ta_word has_rest = -(ta_word)(rest_words != 0);
  const ta_word head = next ^ ((next ^ (link + words)) & has_rest);
  /* Either the rest is too small for this bucket, or the bucket goes on in another leaf. */
  if (__builtin_expect(rest_words - 1 < words - 1 || head - 1 >= TA_LEAF_WORDS, 0))
    return NULL;
  __builtin_prefetch(ta_buckets_field(leaf, next), 1);
  __builtin_prefetch(block + TA_REUSE_AHEAD_WORDS, 1);
  ta_word *const rest = block + (words & has_rest);
  rest[0] = header - (words << TA_WOSIZE_SHIFT);
  rest[1] = next;
  leaf->small[words] = (uint16_t)head;
  heap->free_words -= words;
  return block;
}

#endif
