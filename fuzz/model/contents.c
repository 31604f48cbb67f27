/* Each field of a block holds an OCaml integer computed from the block's id and the field's index,
 * so that any overwrite shows. To stay cheap, a large block has such fields only at both ends and
 * at regular distances, which are short enough that purging any page of it would destroy one. */
#include "fuzz/model/model.h"

enum { ABSTRACT_TAG = 251, STRING_TAG = 252, END_WORDS = 8, STRIDE_WORDS = 1 << 17 };

unsigned model_tag(enum model_kind kind, size_t words) {
  if (kind == MODEL_FINALISED || kind == MODEL_CUSTOM)
    return TA_CUSTOM_TAG;
  if (kind == MODEL_FILLER)
    return ABSTRACT_TAG;
  return kind == MODEL_RECORD && words <= MODEL_DENSE_WORDS ? 0 : STRING_TAG;
}

ta_word model_header(const struct model_block *block) {
  return ta_header(block->words, block->black ? TA_BLACK : TA_WHITE,
                   model_tag(block->kind, block->words));
}

static ta_word word_at(const struct model *model, const struct model_block *block, size_t place) {
  if (place == 0)
    return model_header(block);
  if (place == 1 && block->kind == MODEL_FINALISED)
    return (ta_word)&model->with_finaliser;
  if (place == 1 && block->kind == MODEL_CUSTOM)
    return (ta_word)&model->without_finaliser;
  return ((ta_word)block->id << 32 | place) * UINT64_C(0x9e3779b97f4a7c15) | 1;
}

static size_t next_place(const struct model_block *block, size_t place) {
  if (block->words <= MODEL_DENSE_WORDS || place < END_WORDS || place >= block->words - END_WORDS)
    return place + 1;
  return place + STRIDE_WORDS < block->words - END_WORDS ? place + STRIDE_WORDS
                                                         : block->words - END_WORDS;
}

void model_write(const struct model *model, const struct model_block *block) {
  for (size_t place = 0; place < block->words; place = next_place(block, place))
    block->start[place] = word_at(model, block, place);
}

void model_verify(const struct model *model, const struct model_block *block) {
  for (size_t place = 0; place < block->words; place = next_place(block, place))
    if (block->start[place] != word_at(model, block, place))
      model_fail("word %zu of block %u at %p is %#zx, not %#zx", place, block->id,
                 (void *)block->start, (size_t)block->start[place],
                 (size_t)word_at(model, block, place));
}
