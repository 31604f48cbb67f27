#include "alloc/sweep.h"

/* Far enough ahead to hide a miss while headers are chased one after another. */
enum { PREFETCH_WORDS = 256 };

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
  if (hole + ta_words(*hole) != dead || ta_colour(*hole) != TA_BLUE)
    return dead;
  ta_holes_remove(&heap->holes, hole);
  heap->free_words -= ta_words(*hole);
  return hole;
}

static void park(struct ta_heap *heap, ta_word *hole, size_t words) {
  *hole = ta_hole_header(words);
  heap->bump = heap->bump_origin = hole;
  heap->bump_words = words;
  heap->free_words += words;
}

ta_word *ta_sweep(struct ta_heap *heap, ta_word *dead, const ta_word *limit) {
  ta_word *const start = take_hole_before(heap, dead);
  size_t allowance = heap->sweep_allowance;
  bool unfinished = false;

  ta_finalise(dead);
  ta_word *next = dead + ta_words(*dead);
  while (next < limit) {
    const ta_word header = *next;
    __builtin_prefetch(next + PREFETCH_WORDS);
    if (ta_colour(header) == TA_WHITE) {
      /* Never stop at a lone fragment: the next call would not know that it is there. */
      if (allowance != 0) {
        allowance--;
      } else if (next - start >= TA_MIN_HOLE_WORDS) {
        unfinished = true;
        break;
      }
      ta_finalise(next);
    } else if (ta_colour(header) == TA_BLUE) {
      ta_holes_remove(&heap->holes, next);
      heap->free_words -= ta_words(header);
    } else {
      break;
    }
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
