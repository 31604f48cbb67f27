/* Where a block goes in the slabs that a space has: to a lane, or among other sizes.
 *
 * Small blocks go to lanes (lanes.h), except while the space "mixes": then they use any hole, like
 * other blocks. A space mixes while it is too small to spare a slab for each size. And before a
 * space with much free room grows, it dissolves some lanes, and mixes until those holes are used.
 * So when a program turns to other sizes, the memory of the old ones serves them. And what small
 * blocks free outside the lanes is owed to small blocks, since there may be no larger ones to fill
 * it.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_MIXING_H
#define TREEALLOC_ALLOC_DOMAINS_MIXING_H

#include "alloc/domains/space.h"

/* Returns the place for the header of a block in the slabs that the space has, or NULL. It takes
 * from the lane of a larger size only if no hole of the tree fits. */
ta_word *ta_space_place(struct ta_space *space, size_t words);

/* The common case of ta_space_place for a size that has lanes, when its bucket is empty. NULL only
 * means that ta_space_place has to be called. */
static inline ta_word *ta_space_bump_small(struct ta_space *space, size_t words) {
  if (!space->mixes && (space->owed_words < words || space->heap.bump_words >= TA_SLAB_WORDS))
    return NULL;
  ta_word *const block = ta_heap_bump(&space->heap, words);
  if (block != NULL && !space->mixes)
    space->owed_words -= words;
  return block;
}

/* For a block that ta_space_place has refused: if much of the space is free, this dissolves a few
 * lanes and mixes. Returns the place for the block, or NULL if the space should grow. */
ta_word *ta_space_place_by_mixing(struct ta_space *space, size_t words);

/* Dissolves every lane, and mixes. The next request is then refused only if no hole fits. */
void ta_space_mix_all(struct ta_space *space);

/* Makes a lane in the hole of new slabs, if a block of `words` needs one. */
void ta_space_offer_lane(struct ta_space *space, ta_word *hole, size_t words);

/* As a sweep begins: the space mixes only if it is small, and owes no more than is free. */
void ta_space_rethink_mixing(struct ta_space *space);

#endif
