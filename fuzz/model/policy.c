#include "fuzz/model/model.h"

const ta_word *model_next_hole(const struct model *model, const ta_word *hole) {
  for (size_t i = 0; i < model->chunk_count; i++) {
    const ta_word *const start = model->chunks[i].start;
    const ta_word *block = hole != NULL && hole >= start ? hole + ta_words(*hole) : start;
    for (; block < start + model->chunks[i].words; block += ta_words(*block))
      if (ta_colour(*block) == TA_BLUE)
        return block;
  }
  return NULL;
}

static const ta_word *lowest_but(const struct model *model, size_t least_words, size_t most_words,
                                 const ta_word *excluded) {
  const ta_word *hole = model_next_hole(model, NULL);
  while (hole != NULL &&
         (hole == excluded || ta_words(*hole) < least_words || ta_words(*hole) > most_words))
    hole = model_next_hole(model, hole);
  return hole;
}

const ta_word *model_lowest_hole(const struct model *model, size_t least_words, size_t most_words) {
  return lowest_but(model, least_words, most_words, NULL);
}

/* Follows the four steps of the placement policy at the top of alloc/heap.h, in the same order. */
const ta_word *model_placement(const struct model *model, const struct ta_heap *tree,
                               size_t words) {
  const ta_word *const bump = tree->bump_words == 0 ? NULL : tree->bump;
  const ta_word *hole = words < TA_LARGE_WORDS ? lowest_but(model, words, words, bump) : NULL;
  if (hole == NULL && words <= TA_BUMP_WORDS && words <= tree->bump_words)
    hole = bump;
  if (hole == NULL)
    hole = model_lowest_hole(model, words < TA_LARGE_WORDS ? TA_LARGE_WORDS : words, SIZE_MAX);
  for (size_t size = words; hole == NULL && size < TA_LARGE_WORDS; size++)
    hole = model_lowest_hole(model, size, size);
  return hole;
}
