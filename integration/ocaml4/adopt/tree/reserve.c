#include "integration/ocaml4/adopt/tree/reserve.h"

enum { STEP_WORDS = 1 << 15 };

void ta_reserve_draw(struct ta_reserve *reserve, struct ta_heap *heap, size_t words) {
  const size_t left_words = (size_t)(reserve->end - reserve->start);
  if (left_words == 0)
    return;
  /* Each piece that is drawn becomes a hole of its own, and is not merged with the last. So a large
   * block draws exactly its size, rather than a fixed step that would leave an unusable rest. */
  size_t drawn_words = words > TA_BUMP_WORDS ? words : STEP_WORDS;
  if (drawn_words > left_words - TA_MIN_HOLE_WORDS)
    drawn_words = left_words;
  else
    reserve->start[drawn_words] = ta_hole_header(left_words - drawn_words);
  heap->free_words -= drawn_words;
  ta_heap_add_free(heap, reserve->start, drawn_words);
  reserve->start += drawn_words;
}

void ta_reserve_replace(struct ta_reserve *reserve, struct ta_heap *heap, ta_word *chunk,
                        size_t words) {
  ta_reserve_draw(reserve, heap, SIZE_MAX);
  *reserve = (struct ta_reserve){chunk, chunk + words};
  *chunk = ta_hole_header(words);
  heap->free_words += words;
}
