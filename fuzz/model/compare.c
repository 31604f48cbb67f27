#include "fuzz/model/model.h"

struct ta_heap_view model_view(const struct model *model, const struct ta_heap *tree,
                               size_t free_words) {
  return (struct ta_heap_view){.chunks = model->chunks,
                               .chunk_count = model->chunk_count,
                               .phase = model->phase,
                               .cursor = model->cursor,
                               .free_words = free_words,
                               .white_remnants = tree == NULL,
                               .tree = tree};
}

static void check_invariants(const struct ta_heap_view *view) {
  struct ta_violation violation;
  const enum ta_verdict verdict = ta_check_heap(view, &violation);
  if (verdict == TA_NO_MEMORY)
    model_fail("no memory to check the invariants");
  if (verdict == TA_VIOLATED)
    model_fail("invariant \"%s\" at %p: %s", ta_invariant_name(violation.invariant),
               violation.address, violation.detail);
}

static void check_free(const ta_word *from, const ta_word *to, bool white_remnants) {
  for (const ta_word *block = from; block < to; block += ta_words(*block)) {
    const bool is_free = ta_colour(*block) == TA_BLUE || *block == TA_FRAGMENT ||
                         (white_remnants && ta_colour(*block) == TA_WHITE);
    if (!is_free || ta_words(*block) > (size_t)(to - block))
      model_fail("%zu words at %p should be free, but the header there is %#zx",
                 (size_t)(to - block), (const void *)block, (size_t)*block);
  }
}

void model_compare(const struct model *model, const struct ta_heap *tree, size_t free_words) {
  const struct ta_heap_view view = model_view(model, tree, free_words);
  check_invariants(&view);
  const struct model_block *block = model->blocks;
  for (size_t i = 0; i < model->chunk_count; i++) {
    const ta_word *from = model->chunks[i].start;
    const ta_word *const end = from + model->chunks[i].words;
    for (; block < model->blocks + model->block_count && block->start < end; block++) {
      check_free(from, block->start, view.white_remnants);
      model_verify(model, block);
      if (block->finalised)
        model_fail("block %u was finalised but not freed", block->id);
      from = block->start + block->words;
    }
    check_free(from, end, view.white_remnants);
  }
}
