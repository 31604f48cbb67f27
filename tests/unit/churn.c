#include "tests/unit/churn.h"

enum { PLACES = 12, MOST_BLOCKS = 300 };

static struct model *const model = &rig.model;

static void grow(const struct churn *churn) {
  ta_word *const place = rig.space + rig_random(PLACES) * churn->stride_words;
  for (size_t i = 0; i < model->chunk_count; i++)
    if (model->chunks[i].start >= place && model->chunks[i].start < place + churn->stride_words)
      return;
  rig_grow(place + rig_random(churn->chunk_words), 1 + rig_random(churn->chunk_words));
}

static void allocate(const struct churn *churn) {
  const size_t most_words = rig_random(2) == 0 ? 6 : churn->block_words;
  const size_t words = 2 + rig_random(most_words - 1);
  if (rig_allocate(words, (enum model_kind)rig_random(MODEL_FILLER)) == NULL)
    grow(churn);
}

static void truncate_block(size_t index) {
  const struct model_block *block = &model->blocks[index];
  if (block->reachable && block->words > 2)
    model_split(model, index, 2 + rig_random(block->words - 2), MODEL_FILLER);
}

static void slice(const struct churn *churn) {
  if (model->phase == TA_IDLE) {
    model->phase = TA_MARKING;
  } else if (model->phase == TA_MARKING) {
    rig_begin_sweep();
  } else {
    rig.heap.sweep_allowance = rig_random(churn->allowance + 1);
    rig_sweep(1 + rig_random(rig_random(2) == 0 ? 3 : 60));
  }
}

static void give_back(size_t index) {
  const struct ta_chunk_view *chunk = &model->chunks[index];
  if (model->phase != TA_SWEEPING && *chunk->start == ta_hole_header(chunk->words))
    rig_remove_chunk(index);
}

static void compact(void) {
  rig_collect();
  ta_heap_reset(&rig.heap);
  size_t used_words[MODEL_MAX_CHUNKS];
  model_compact(model, model->chunks, model->chunk_count, used_words);
  for (size_t i = 0; i < model->chunk_count; i++)
    if (used_words[i] < model->chunks[i].words)
      ta_heap_add_free(&rig.heap, (ta_word *)model->chunks[i].start + used_words[i],
                       model->chunks[i].words - used_words[i]);
}

void churn_step(const struct churn *churn) {
  const size_t choice = rig_random(400);
  const bool has_room = model->block_count < MOST_BLOCKS;
  if (model->chunk_count == 0 || choice < 2)
    grow(churn);
  else if (model->block_count == 0 || (choice < 160 && has_room))
    allocate(churn);
  else if (choice < 170 && has_room)
    truncate_block(rig_random(model->block_count));
  else if (choice < 320)
    model->blocks[rig_random(model->block_count)].reachable = false;
  else if (choice < 390)
    slice(churn);
  else if (choice < 399)
    give_back(rig_random(model->chunk_count));
  else
    compact();
}
