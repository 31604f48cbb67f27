#include "fuzz/model/model.h"

#include <stdlib.h>
#include <string.h>

size_t model_find(const struct model *model, const ta_word *address) {
  size_t index = 0;
  while (index < model->block_count && model->blocks[index].start < address)
    index++;
  return index;
}

static void finalise(intptr_t value) {
  const ta_word *start = (const ta_word *)value - 1;
  struct model *model = (struct model *)(start[1] - offsetof(struct model, with_finaliser));
  const size_t index = model_find(model, start);
  if (index == model->block_count || model->blocks[index].start != start)
    model_fail("a finaliser ran on %p, which is already free", (const void *)start);
  struct model_block *block = &model->blocks[index];
  if (block->finalised)
    model_fail("the finaliser of block %u ran twice", block->id);
  if (block->reachable || block->black)
    model_fail("the finaliser of block %u ran while the block is alive", block->id);
  model_verify(model, block);
  block->finalised = true;
}

void model_init(struct model *model) {
  memset(model, 0, offsetof(struct model, chunks));
  model->with_finaliser.finalise = finalise;
  model->phase = TA_IDLE;
}

const struct ta_chunk_view *model_chunk_of(const struct model *model, const void *address) {
  for (size_t i = 0; i < model->chunk_count; i++)
    if ((uintptr_t)address - (uintptr_t)model->chunks[i].start <
        model->chunks[i].words * sizeof(ta_word))
      return &model->chunks[i];
  return NULL;
}

static bool is_in_a_chunk(const struct model *model, const ta_word *start, size_t words) {
  const struct ta_chunk_view *chunk = model_chunk_of(model, start);
  return chunk != NULL && words <= (size_t)(chunk->start + chunk->words - start);
}

void model_set_chunks(struct model *model, const struct ta_chunk_view *chunks, size_t count) {
  if (count == model->chunk_count && memcmp(chunks, model->chunks, count * sizeof *chunks) == 0)
    return;
  if (count > MODEL_MAX_CHUNKS)
    model_fail("the model has no room for %zu chunks", count);
  memcpy(model->chunks, chunks, count * sizeof *chunks);
  model->chunk_count = count;
  for (size_t i = 0; i < model->block_count; i++)
    if (!is_in_a_chunk(model, model->blocks[i].start, model->blocks[i].words))
      model_fail("the chunk of block %u was released while in use", model->blocks[i].id);
}

ta_word model_new_header(const struct model *model, const ta_word *start, size_t words,
                         enum model_kind kind) {
  const bool black = model->phase == TA_SWEEPING ? start >= model->cursor : model->phase != TA_IDLE;
  return ta_header(words, black ? TA_BLACK : TA_WHITE, model_tag(kind, words));
}

static void insert(struct model *model, size_t index, struct model_block block) {
  if (model->block_count == MODEL_MAX_BLOCKS)
    model_fail("the model has no room for another block");
  struct model_block *place = &model->blocks[index];
  memmove(place + 1, place, (model->block_count++ - index) * sizeof *place);
  *place = block;
  place->id = model->next_id++;
  model_write(model, place);
}

size_t model_add(struct model *model, ta_word *start, size_t words, enum model_kind kind) {
  if (!is_in_a_chunk(model, start, words))
    model_fail("the new block of %zu words at %p is not within a chunk", words, (void *)start);
  const size_t index = model_find(model, start + words);
  if (index > 0 && model->blocks[index - 1].start + model->blocks[index - 1].words > start)
    model_fail("the new block at %p overlaps block %u", (void *)start, model->blocks[index - 1].id);
  const ta_word header = model_new_header(model, start, words, kind);
  if (*start != header)
    model_fail("the new block at %p has the header %#zx, not %#zx", (void *)start, (size_t)*start,
               (size_t)header);
  insert(model, index,
         (struct model_block){.start = start,
                              .words = words,
                              .kind = kind,
                              .black = ta_colour(header) == TA_BLACK,
                              .reachable = true});
  return index;
}

void model_split(struct model *model, size_t index, size_t words, enum model_kind kind) {
  struct model_block *block = &model->blocks[index];
  const struct model_block rest = {.start = block->start + words,
                                   .words = block->words - words,
                                   .kind = kind,
                                   .black = kind == MODEL_FILLER || block->black,
                                   .reachable = kind != MODEL_FILLER};
  block->words = words;
  model_write(model, block);
  insert(model, index + 1, rest);
}

void model_mark(struct model *model, size_t count) {
  for (size_t i = 0; i < model->block_count && count > 0; i++) {
    struct model_block *block = &model->blocks[i];
    if (block->reachable && !block->black) {
      block->black = true;
      *block->start |= TA_BLACK;
      count--;
    }
  }
}

/* Checks that the sweep has merged all adjacent free space between `from` and `to`: no free block
 * there may follow another. `index` is that of the first live block at or above `from`. */
static void check_one_piece(const struct model *model, size_t index, const ta_word *from,
                            const ta_word *to) {
  const ta_word *header = model_chunk_of(model, from)->start;
  if (index > 0 && model->blocks[index - 1].start >= header)
    header = model->blocks[index - 1].start + model->blocks[index - 1].words;
  bool after_free = false;
  for (; header < to; header += ta_words(*header)) {
    const bool is_free = index == model->block_count || model->blocks[index].start != header;
    if (is_free && after_free && header > from)
      model_fail("the sweep left the free space at %p in pieces", (const void *)header);
    if (ta_words(*header) > (size_t)(to - header))
      model_fail("the block at %p spans the sweeper's cursor", (const void *)header);
    index += !is_free;
    after_free = is_free;
  }
}

void model_swept(struct model *model, const ta_word *from, const ta_word *to) {
  if (to <= from || !is_in_a_chunk(model, from, (size_t)(to - from)))
    model_fail("the sweep went from %p to %p", (const void *)from, (const void *)to);
  const size_t first = model_find(model, from);
  size_t kept = first;
  size_t index = first;
  for (; index < model->block_count && model->blocks[index].start < to; index++) {
    struct model_block *block = &model->blocks[index];
    if (block->black) {
      block->black = false;
      model->blocks[kept++] = *block;
    } else if (block->kind == MODEL_FINALISED && !block->finalised) {
      model_fail("block %u was freed without its finaliser", block->id);
    }
  }
  if (kept != index)
    memmove(&model->blocks[kept], &model->blocks[index],
            (model->block_count - index) * sizeof *model->blocks);
  model->block_count -= index - kept;
  check_one_piece(model, first, from, to);
}

static int by_address(const void *left, const void *right) {
  const ta_word *a = ((const struct model_block *)left)->start;
  const ta_word *b = ((const struct model_block *)right)->start;
  return (a > b) - (a < b);
}

void model_compact(struct model *model, const struct ta_chunk_view *chunks, size_t count,
                   size_t *used_words) {
  for (const ta_word *hole = model_next_hole(model, NULL); hole != NULL;) {
    const ta_word *next = model_next_hole(model, hole);
    memset((void *)hole, 0xc6, TA_MIN_HOLE_WORDS * sizeof *hole);
    hole = next;
  }
  memset(used_words, 0, count * sizeof *used_words);
  for (size_t i = 0; i < model->block_count; i++) {
    struct model_block *block = &model->blocks[i];
    size_t chunk = 0;
    while (chunks[chunk].words - used_words[chunk] < block->words)
      chunk++;
    block->start = (ta_word *)chunks[chunk].start + used_words[chunk];
    used_words[chunk] += block->words;
    model_write(model, block);
  }
  qsort(model->blocks, model->block_count, sizeof *model->blocks, by_address);
}
