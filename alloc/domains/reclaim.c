#include "alloc/domains/reclaim.h"

#include "alloc/domains/large_sweeper.h"
#include "alloc/domains/mixing.h"

static ta_word *slab_start(const ta_word *address) {
  return (ta_word *)((uintptr_t)address & -(uintptr_t)TA_SLAB_BYTES);
}

/* The cursor never rests in a gap, where a new chunk could put a block across it. A gap starts only
 * where a slab does. Slabs above `sweep_end` came after the cycle began, and hold nothing dead. */
static void move_cursor(struct ta_space *space, ta_word *address) {
  ta_word *const header =
      address == slab_start(address) ? ta_space_first_from(space, address) : address;
  space->cursor = (uintptr_t)header < (uintptr_t)space->sweep_end ? header : NULL;
}

void ta_space_begin_sweep(struct ta_space *space) {
  ta_sweep_begin(&space->heap);
  ta_space_rethink_mixing(space);
  const bool keeps = space->policy.is_for_large && !space->has_recent_giant;
  space->kept_words = keeps ? space->recent_words + space->recent_words / 2 : 0;
  space->recent_words = 0;
  space->has_recent_giant = false;
  space->sweep_end = space->top;
  move_cursor(space, NULL);
}

static bool has(const struct ta_space *space, const ta_word *address) {
  return ta_space_first_from(space, address) == address;
}

/* Takes the whole slabs out of a hole. */
static void cut_slabs(struct ta_space *space, ta_word *hole) {
  ta_word *const end = hole + ta_words(*hole);
  ta_word *const low = slab_start(hole + TA_SLAB_WORDS - 1), *const high = slab_start(end);
  if (low >= high)
    return;
  const size_t count = (size_t)(high - low) / TA_SLAB_WORDS;
  /* Cutting a chunk in two makes two ends at which space is wasted. Shortening one makes none. */
  if (count < space->policy.least_cut_slabs && has(space, hole - 1) && has(space, end))
    return;
  const bool was_noted = space->last_hole == (uintptr_t)(hole + 1);
  ta_heap_withdraw(&space->heap, hole);
  if (hole < low)
    ta_heap_add_free(&space->heap, hole, (size_t)(low - hole));
  if (high < end) {
    ta_heap_add_free(&space->heap, high, (size_t)(end - high));
    if (was_noted)
      space->last_hole = (uintptr_t)(high + 1);
  }
  ta_space_bring_back(space, (struct ta_slabs){low, count});
}

static ta_word *sweep_small(struct ta_space *space, enum ta_colour dead, struct ta_swept *swept) {
  ta_word *const next = ta_sweep_leaf(&space->heap, space->cursor, dead, swept);
  if (swept->dead_words <= swept->dead_blocks * TA_MOST_LANE_WORDS &&
      ta_radix_leaf(&space->heap.holes.radix, space->cursor)->lane_words == 0)
    space->owed_words += swept->dead_words;
  return next;
}

size_t ta_space_sweep_step(struct ta_space *space, enum ta_colour dead, struct ta_swept *swept) {
  *swept = (struct ta_swept){0};
  space->dissolved_end = ta_smaller(space->dissolved_end, (uintptr_t)slab_start(space->cursor));
  ta_word *const next = space->policy.is_for_large
                            ? ta_sweep_large(&space->heap, space->cursor, dead, swept)
                            : sweep_small(space, dead, swept);
  space->used_words -= swept->dead_words;
  space->blocks -= swept->dead_blocks;
  const size_t passed_words = (size_t)(next - space->cursor);
  /* The middle of a dead giant has no leaves, so it must go before a block is put there. The slabs
   * around it go too, or the next giant would find its run a little too short. */
  if (swept->dead_words >= TA_GIANT_WORDS) {
    space->kept_words = 0;
    space->has_recent_giant = true;
  }
  if (space->last_hole != 0 && space->heap.free_words > space->kept_words)
    cut_slabs(space, (ta_word *)space->last_hole - 1);
  move_cursor(space, next);
  if (space->cursor != next)
    space->last_hole = 0; /* no hole is joined across a gap */
  return passed_words;
}

bool ta_space_shed(struct ta_space *space) {
  if (space->cursor != NULL)
    return false;
  const size_t slabs_before = space->slabs;
  /* Wherever a hole of this size lies, it covers enough slabs to be cut. */
  const size_t words = (space->policy.least_cut_slabs + 1) * TA_SLAB_WORDS;
  if (space->heap.bump_words >= words)
    ta_heap_close_bump(&space->heap);
  for (ta_word *hole; (hole = ta_tree_lowest_fit(&space->heap.holes.radix, words)) != NULL;)
    cut_slabs(space, hole);
  return space->slabs != slabs_before;
}
