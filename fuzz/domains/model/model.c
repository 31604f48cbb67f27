#include "fuzz/domains/model/model.h"

#include "alloc/domains/evacuate.h"
#include "fuzz/domains/system.h"

/* Beyond the size of a movable block, contents are in one word of each page, and in the last. */
enum { PAGE_WORDS = 512 };

struct model model;

/* For each word of memory: 0, or one more than the number of the block whose header it is. */
static uint16_t numbers[SYSTEM_WORDS];

static void finalise(intptr_t value) {
  const ta_word *const header = (const ta_word *)value - 1;
  struct model_block *const block = model_block_at(header);
  if (block == NULL || block->kind != MODEL_FINALISED)
    model_fail("a finaliser ran on %p, which has none", (const void *)header);
  if (block->was_finalised || block->colour != model.dead)
    model_fail("the block at %p was finalised %s", (const void *)header,
               block->was_finalised ? "twice" : "alive");
  model_check_contents(block);
  block->was_finalised = true;
}

static const struct ta_custom_operations operations = {"treealloc.fuzz", finalise};

void model_init(void) {
  model.marked = TA_GREY;
  model.unmarked = TA_WHITE;
  model.dead = TA_BLUE;
  model.allocations = model.vanished_words = model.block_count = model.first_unused = 0;
  for (size_t i = 0; i < MODEL_HEAPS; i++)
    model.heaps[i] = (struct model_heap){0};
}

static ta_word header_of(const struct model_block *block) {
  static const unsigned tags[] = {[MODEL_RECORD] = 0,
                                  [MODEL_FINALISED] = TA_CUSTOM_TAG,
                                  [MODEL_CLOSURE] = MODEL_CLOSURE_TAG,
                                  [MODEL_CONTINUATION] = MODEL_CONT_TAG,
                                  [MODEL_ABSTRACT] = TA_ABSTRACT_TAG,
                                  [MODEL_SPARE_WORD] = TA_ABSTRACT_TAG};
  return ta_header(block->words, block->kind == MODEL_SPARE_WORD ? TA_UNMARKABLE : block->colour,
                   tags[block->kind]);
}

/* What word `index` of a block holds. Word 0 is its header. */
static ta_word word_of(const struct model_block *block, size_t index) {
  if (index == 0)
    return header_of(block);
  if (index == 1 && block->kind == MODEL_FINALISED)
    return (ta_word)&operations;
  if (index == 1 + MODEL_INFIX_FIELD && block->kind == MODEL_CLOSURE)
    return ta_header(index + 1, TA_WHITE, TA_INFIX_TAG);
  return ((size_t)(block - model.blocks) << 32 | index) * UINT64_C(0x9e3779b97f4a7c15);
}

static size_t next_index(const struct model_block *block, size_t index) {
  if (index < TA_MOST_MOVABLE_WORDS || index + 1 == block->words)
    return index + 1;
  return index + PAGE_WORDS < block->words ? index + PAGE_WORDS : block->words - 1;
}

static void note_place(const struct model_block *block) {
  numbers[system_word_number(block->header)] = (uint16_t)(block - model.blocks + 1);
}

/* A new block may already have the place of a dead one that the model has yet to forget. */
static void forget_place(const struct model_block *block) {
  if (model_block_at(block->header) == block)
    numbers[system_word_number(block->header)] = 0;
}

bool model_has_room(size_t count) {
  for (size_t i = model.first_unused; i < MODEL_MOST_BLOCKS && count > 0; i++)
    count -= model.blocks[i].header == NULL;
  return count == 0;
}

struct model_block *model_add(struct model_heap *owner, ta_word *header, size_t words,
                              enum model_kind kind, enum ta_colour colour) {
  while (model.blocks[model.first_unused].header != NULL)
    model.first_unused++;
  struct model_block *const block = &model.blocks[model.first_unused++];
  if (model.block_count < model.first_unused)
    model.block_count = model.first_unused;
  *block = (struct model_block){header, words, kind, colour, owner, .is_reachable = true};
  note_place(block);
  for (size_t i = 0; i < words; i = next_index(block, i))
    header[i] = word_of(block, i);
  return block;
}

void model_paint(struct model_block *block, enum ta_colour colour) {
  block->colour = colour;
  *block->header = header_of(block);
}

void model_move(struct model_block *block, ta_word *header) {
  forget_place(block);
  block->header = header;
  note_place(block);
}

void model_remove(struct model_block *block) {
  if (block->kind == MODEL_FINALISED && !block->was_finalised)
    model_fail("the block at %p was freed without its finaliser", (const void *)block->header);
  forget_place(block);
  block->header = NULL;
  model.vanished_words += block->words;
  if (model.first_unused > (size_t)(block - model.blocks))
    model.first_unused = (size_t)(block - model.blocks);
}

struct model_block *model_block_at(const ta_word *header) {
  const size_t number = numbers[system_word_number(header)];
  return number == 0 ? NULL : &model.blocks[number - 1];
}

size_t model_check_contents(const struct model_block *block) {
  size_t count = 0;
  for (size_t i = 0; i < block->words; i = next_index(block, i), count++)
    if (block->header[i] != word_of(block, i))
      model_fail("word %zu of the block at %p has changed", i, (const void *)block->header);
  return count;
}

void model_adopt(struct model_heap *heap, struct model_heap *other) {
  for (size_t i = 0; i < model.block_count; i++)
    if (model.blocks[i].owner == other)
      model.blocks[i].owner = heap;
  model_add_figures(&heap->unsampled, other->unsampled);
  other->unsampled = (struct ta_figures){0};
  heap->has_changed = true;
}

void model_add_figures(struct ta_figures *sum, struct ta_figures part) {
  sum->words += part.words;
  sum->free_words += part.free_words;
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++) {
    sum->used_words[kind] += part.used_words[kind];
    sum->blocks[kind] += part.blocks[kind];
  }
}
