#include "alloc/domains/space.h"

#include "alloc/domains/mixing.h"

enum {
  /* A space grows by a sixteenth, up to 1 MiB: a domain that allocates little holds little. */
  GROWTH_SHARE = 16,
  MOST_GROWTH_SLABS = 16,
  /* What is left at the end of a chunk may be too short for the next large block, so such blocks
   * get room for several. */
  BLOCKS_PER_GROWTH = 4,
  /* These have leaves: the last for the hole after a giant, and the one before it for a filler. */
  GIANT_END_SLABS = 2,
};

void ta_space_init(struct ta_space *space, struct ta_depot *depot, struct ta_node_source source,
                   struct ta_space_policy policy) {
  *space = (struct ta_space){.mixes = true, .policy = policy, .depot = depot};
  ta_heap_init(&space->heap, source, &space->last_hole);
  space->heap.is_for_large = policy.is_for_large;
  ta_holes_set_colour(&space->heap.holes, TA_UNMARKABLE);
}

static size_t wanted_slabs(const struct ta_space *space, size_t words) {
  const size_t slabs =
      ta_larger(ta_slabs_for(BLOCKS_PER_GROWTH * words), space->slabs / GROWTH_SHARE);
  return ta_smaller(slabs, MOST_GROWTH_SLABS);
}

/* Returns false, and gives the slabs back, if there is no memory for the index. */
static bool add_slabs(struct ta_space *space, struct ta_slabs slabs, size_t bridged) {
  struct ta_heap *const heap = &space->heap;
  const ta_word *const rest = slabs.start + (1 + bridged) * TA_SLAB_WORDS;
  const ta_word *const end = slabs.start + slabs.count * TA_SLAB_WORDS;
  bool is_indexed = ta_heap_add_chunk(heap, slabs.start, TA_SLAB_WORDS);
  if (is_indexed && !ta_heap_add_chunk(heap, rest, (size_t)(end - rest))) {
    ta_heap_remove_chunk(heap, slabs.start, TA_SLAB_WORDS);
    is_indexed = false;
  }
  if (!is_indexed) {
    ta_depot_bring_back(space->depot, slabs);
    return false;
  }
  ta_radix_leaf(&heap->holes.radix, slabs.start)->bridged = (uint32_t)bridged;
  space->slabs += slabs.count;
  if ((uintptr_t)space->top < (uintptr_t)end)
    space->top = end;
  return true;
}

/* Takes the hole that ends at `start` and was too short for a block of `words`, and returns its
 * header, or else `start`. With it joined to new slabs, blocks of one size lie at even steps, such
 * as the rows of a matrix. The processor's prefetcher needs that to follow a column. */
static ta_word *take_rest_before(struct ta_space *space, ta_word *start, size_t words) {
  struct ta_heap *const heap = &space->heap;
  if (words <= TA_LARGE_WORDS)
    return start;
  ta_word *const rest = heap->bump_words != 0 && heap->bump + heap->bump_words == start
                            ? heap->bump
                            : ta_tree_ending_at(&heap->holes.radix, start, words);
  /* A hole that starts in a lane serves only the lane's size. */
  if (rest == NULL || ta_radix_leaf(&heap->holes.radix, rest)->lane_words != 0)
    return start;
  ta_heap_withdraw(heap, rest);
  return rest;
}

/* A block that outlived a giant in its last slab would leave the run too short for the next one. So
 * that slab is a lane, in which no large block is put until the space has much free room. */
static void set_tail_aside(struct ta_space *space, const ta_word *tail) {
  ta_radix_leaf(&space->heap.holes.radix, tail)->lane_words = TA_MIN_HOLE_WORDS;
  space->has_lanes = true;
}

ta_word *ta_space_grow(struct ta_space *space, size_t words, enum ta_source source,
                       enum ta_use use) {
  const size_t least_slabs = ta_slabs_for(words);
  const bool is_giant = words >= TA_GIANT_WORDS;
  const struct ta_slabs slabs = ta_depot_take(
      space->depot,
      (struct ta_request){least_slabs, is_giant ? least_slabs : wanted_slabs(space, words), source,
                          use, space->policy.is_for_large});
  if (slabs.start == NULL ||
      !add_slabs(space, slabs, is_giant ? least_slabs - 1 - GIANT_END_SLABS : 0))
    return NULL;
  ta_word *const hole =
      is_giant ? slabs.start + words : take_rest_before(space, slabs.start, words);
  const ta_word *const end = slabs.start + slabs.count * TA_SLAB_WORDS;
  if (hole < end) {
    if (is_giant)
      set_tail_aside(space, hole);
    ta_heap_add_free(&space->heap, hole, (size_t)(end - hole));
  }
  ta_space_offer_lane(space, slabs.start, words);
  return is_giant ? slabs.start : ta_heap_allocate(&space->heap, words);
}

ta_word *ta_space_allocate(struct ta_space *space, size_t words, enum ta_source source) {
  ta_word *block = ta_heap_allocate(&space->heap, words);
  if (block == NULL)
    block = ta_space_grow(space, words, source, TA_DENSE);
  if (block != NULL)
    ta_space_count(space, words);
  return block;
}

ta_word *ta_space_first_from(const struct ta_space *space, const ta_word *address) {
  const struct ta_node *const leaf =
      ta_radix_leaf_from(&space->heap.holes.radix, (uintptr_t)address);
  if (leaf == NULL)
    return NULL;
  return (ta_word *)(leaf->base > (uintptr_t)address ? leaf->base : (uintptr_t)address);
}

void ta_space_bring_back(struct ta_space *space, struct ta_slabs slabs) {
  for (size_t i = 0; i < slabs.count; i++) {
    const ta_word *const slab = slabs.start + i * TA_SLAB_WORDS;
    i += ta_radix_leaf(&space->heap.holes.radix, slab)->bridged;
    ta_heap_remove_chunk(&space->heap, slab, TA_SLAB_WORDS);
  }
  space->slabs -= slabs.count;
  ta_depot_bring_back(space->depot, slabs);
}

void ta_space_absorb(struct ta_space *space, struct ta_space *other) {
  ta_heap_absorb(&space->heap, &other->heap);
  space->used_words += other->used_words;
  space->blocks += other->blocks;
  space->slabs += other->slabs;
  space->has_lanes |= other->has_lanes;
  space->owed_words += other->owed_words;
  space->dissolved_end = 0;
  if ((uintptr_t)space->top < (uintptr_t)other->top)
    space->top = other->top;
  other->used_words = other->blocks = other->slabs = other->owed_words = 0;
}

struct ta_chunk ta_space_chunk_from(const struct ta_space *space, const ta_word *address) {
  struct ta_chunk chunk = {.start = ta_space_first_from(space, address)};
  chunk.end = chunk.start;
  for (const struct ta_node *leaf;
       chunk.start != NULL &&
       (leaf = ta_radix_leaf_from(&space->heap.holes.radix, (uintptr_t)chunk.end)) != NULL &&
       leaf->base == (uintptr_t)chunk.end;)
    chunk.end += (1 + (size_t)leaf->bridged) * TA_SLAB_WORDS;
  return chunk;
}

void ta_space_finalise_all(const struct ta_space *space) {
  for (struct ta_chunk chunk = {0}; (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
    for (ta_word *block = chunk.start; block < chunk.end; block += ta_words(*block))
      ta_finalise(block);
}

void ta_space_empty(struct ta_space *space) {
  ta_heap_reset(&space->heap);
  for (struct ta_chunk chunk; (chunk = ta_space_chunk_from(space, NULL)).start != NULL;)
    ta_space_bring_back(
        space, (struct ta_slabs){chunk.start, (size_t)(chunk.end - chunk.start) / TA_SLAB_WORDS});
  space->used_words = space->blocks = 0;
  space->cursor = NULL;
}
