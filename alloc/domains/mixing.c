#include "alloc/domains/mixing.h"

enum {
  /* In a steady state all sizes run out of holes at about the same time, and far less than this
   * part of the space is free by then. */
  MIXING_SHARE = 4,
  PART_FILLED_SLABS = TA_MOST_LANE_WORDS, /* one for each lane's size, and one for the others */
};

static void stop_mixing(struct ta_space *space) {
  space->mixes = space->slabs < space->policy.least_lane_slabs;
}

static bool needs_lane(const struct ta_space *space, size_t words) {
  return words <= TA_MOST_LANE_WORDS && !space->mixes &&
         space->heap.holes.buckets.lowest[words] == NULL;
}

/* Cuts a small block from whatever hole the heap chooses, which counts against `owed_words`.
 * Returns NULL, and cancels that debt, if only whole slabs are left. */
static ta_word *place_where_owed(struct ta_space *space, size_t words) {
  struct ta_heap *const heap = &space->heap;
  ta_word *const block = heap->bump_words < TA_SLAB_WORDS ? ta_heap_allocate(heap, words) : NULL;
  space->owed_words = block == NULL || space->owed_words < words ? 0 : space->owed_words - words;
  return block;
}

ta_word *ta_space_place(struct ta_space *space, size_t words) {
  if (needs_lane(space, words)) {
    ta_word *const block = space->owed_words == 0 ? NULL : place_where_owed(space, words);
    if (block != NULL || !ta_lanes_claim_any(&space->heap, words))
      return block;
    space->has_lanes = true;
  }
  ta_word *const block = ta_heap_allocate(&space->heap, words);
  if (block == NULL)
    stop_mixing(space);
  return block;
}

ta_word *ta_space_place_by_mixing(struct ta_space *space, size_t words) {
  const size_t spare_slabs = space->slabs / MIXING_SHARE + PART_FILLED_SLABS;
  if (space->heap.free_words <= spare_slabs * TA_SLAB_WORDS)
    return NULL;
  space->mixes = true;
  ta_word *const block = ta_heap_allocate(&space->heap, words);
  if (block != NULL)
    return block;
  if (space->has_lanes)
    space->dissolved_end = ta_lanes_dissolve_some(&space->heap, space->dissolved_end);
  return ta_space_place(space, words);
}

void ta_space_mix_all(struct ta_space *space) {
  if (space->has_lanes)
    ta_lanes_dissolve_all(&space->heap);
  space->has_lanes = false;
  space->mixes = true;
}

void ta_space_offer_lane(struct ta_space *space, ta_word *hole, size_t words) {
  if (needs_lane(space, words))
    space->has_lanes |= ta_lanes_claim(&space->heap, hole, words);
}

void ta_space_rethink_mixing(struct ta_space *space) {
  stop_mixing(space);
  space->owed_words = ta_smaller(space->owed_words, space->heap.free_words);
}
