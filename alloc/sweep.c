#include "alloc/sweep.h"

/* Takes the hole that ends at `dead` out of the allocator, and returns where the run starts. */
static ta_word *take_hole_before(struct ta_heap *heap, ta_word *dead) {
  if (heap->bump_words != 0) {
    if (heap->bump + heap->bump_words == dead) {
      heap->free_words -= heap->bump_words;
      heap->bump_words = 0;
      return heap->bump;
    }
    ta_heap_close_bump(heap);
  }
  if (*heap->last_hole == 0)
    return dead;
  /* The note may be of a hole that has since been allocated, but it still points at a header. */
  ta_word *hole = (ta_word *)*heap->last_hole - 1;
  const ta_word header = *hole;
  if (hole + ta_words(header) != dead || ta_colour(header) != TA_BLUE)
    return dead;
  ta_holes_remove(&heap->holes, hole);
  heap->free_words -= ta_words(header);
  return hole;
}

static void park(struct ta_heap *heap, ta_word *hole, size_t words) {
  *hole = ta_holes_header(&heap->holes, words);
  heap->bump = heap->bump_origin = hole;
  heap->bump_words = words;
  heap->free_words += words;
}

ta_word *ta_sweep(struct ta_heap *heap, ta_word *dead, const ta_word *limit) {
  ta_word *const start = take_hole_before(heap, dead);
  ta_sweep_bury(heap, dead, *dead);
  ta_word *next = dead + ta_words(*dead);
  size_t allowance = heap->sweep_allowance;
  bool unfinished = false;
  while (next < limit) {
    const ta_word header = *next;
    if (ta_colour(header) == TA_WHITE) {
      /* Never stop at a lone fragment: the next call would not know that it is there. */
      if (allowance != 0) {
        allowance--;
      } else if (next - start >= TA_MIN_HOLE_WORDS) {
        unfinished = true;
        break;
      }
      ta_sweep_bury(heap, next, header);
    } else if (ta_colour(header) == TA_BLUE) {
      ta_holes_remove(&heap->holes, next);
      heap->free_words -= ta_words(header);
    } else {
      break;
    }
    __builtin_prefetch(next + TA_SWEEP_AHEAD_WORDS);
    next += ta_words(header);
  }

  heap->sweep_allowance = allowance;
  *heap->last_hole = (uintptr_t)(start + 1);
  if (unfinished)
    park(heap, start, (size_t)(next - start));
  else
    ta_heap_add_free(heap, start, (size_t)(next - start));
  return next;
}
