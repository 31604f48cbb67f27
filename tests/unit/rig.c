#include "tests/unit/rig.h"

#include "alloc/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

struct rig rig;

static const size_t space_bytes = SPACE_WORDS * sizeof(ta_word);

/* The space is mapped only where it is used: an emulator takes seconds to map all of it. */
enum { WINDOW_WORDS = 1 << 22, WINDOW_BYTES = WINDOW_WORDS * sizeof(ta_word) };
static bool window_is_mapped[SPACE_WORDS / WINDOW_WORDS];

void model_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprint_error(format, arguments);
  va_end(arguments);
  print_error("\n");
  fail();
  abort();
}

static void *allocate_node(size_t count, size_t bytes) {
  if (rig.nodes_left == 0)
    return NULL;
  rig.nodes_left--;
  rig.nodes++;
  return calloc(count, bytes);
}

static void free_node(void *node) {
  rig.nodes--;
  free(node);
}

static void map_window_of(const ta_word *address) {
  const size_t window = (size_t)(address - rig.space) / WINDOW_WORDS;
  if (window_is_mapped[window])
    return;
  void *const start = rig.space + window * WINDOW_WORDS;
  assert_ptr_equal(mmap(start, WINDOW_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                   start);
  madvise(start, WINDOW_BYTES, MADV_NOHUGEPAGE);
  window_is_mapped[window] = true;
}

int rig_setup(void **state) {
  (void)state;
  /* Below any range that ta_arena_choose_base gives. */
  rig.space = (ta_word *)(getauxval(AT_RANDOM) / 4 & -space_bytes);
  map_window_of(rig.space);
  kernel_reset();
  rig.nodes = 0;
  rig.nodes_left = SIZE_MAX;
  rig.seed = 0;
  ta_heap_init(&rig.heap, (struct ta_node_source){allocate_node, free_node}, &rig.last_hole);
  model_init(&rig.model);
  return 0;
}

int rig_teardown(void **state) {
  (void)state;
  kernel_reset();
  ta_heap_reset(&rig.heap);
  for (size_t i = 0; i < rig.model.chunk_count; i++)
    ta_heap_remove_chunk(&rig.heap, rig.model.chunks[i].start, rig.model.chunks[i].words);
  for (size_t window = 0; window < COUNT(window_is_mapped); window++)
    if (window_is_mapped[window])
      munmap(rig.space + window * WINDOW_WORDS, WINDOW_BYTES);
  memset(window_is_mapped, 0, sizeof window_is_mapped);
  assert_int_equal(rig.nodes, 0);
  return 0;
}

size_t rig_random(size_t bound) {
  rig.seed = rig.seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (size_t)(rig.seed >> 24) % bound;
}

void rig_add_chunk(ta_word *start, size_t words) {
  map_window_of(start);
  map_window_of(start + words - 1);
  assert_true(ta_heap_add_chunk(&rig.heap, start, words));
  struct ta_chunk_view chunks[MODEL_MAX_CHUNKS + 1];
  size_t place = rig.model.chunk_count;
  memcpy(chunks, rig.model.chunks, place * sizeof *chunks);
  for (; place > 0 && chunks[place - 1].start > start; place--)
    chunks[place] = chunks[place - 1];
  chunks[place] = (struct ta_chunk_view){start, words};
  model_set_chunks(&rig.model, chunks, rig.model.chunk_count + 1);
}

void rig_grow(ta_word *start, size_t words) {
  rig_add_chunk(start, words);
  ta_heap_add_free(&rig.heap, start, words);
}

void rig_remove_chunk(size_t chunk_index) {
  struct ta_chunk_view chunks[MODEL_MAX_CHUNKS];
  const size_t count = rig.model.chunk_count - 1;
  const struct ta_chunk_view chunk = rig.model.chunks[chunk_index];
  ta_heap_withdraw(&rig.heap, (ta_word *)chunk.start);
  ta_heap_remove_chunk(&rig.heap, chunk.start, chunk.words);
  for (size_t i = 0; i < count; i++)
    chunks[i] = rig.model.chunks[i + (i >= chunk_index)];
  model_set_chunks(&rig.model, chunks, count);
}

static struct model_block *add_block(ta_word *start, size_t words, enum model_kind kind) {
  *start = model_new_header(&rig.model, start, words, kind);
  return &rig.model.blocks[model_add(&rig.model, start, words, kind)];
}

void rig_layout(ta_word *start, const struct rig_piece *pieces) {
  size_t words = 0;
  for (size_t i = 0; pieces[i].words != 0; i++) {
    assert_true(i < COUNT(rig.at));
    rig.at[i] = start + words;
    words += pieces[i].words;
  }
  rig_add_chunk(start, words);
  for (size_t i = 0; pieces[i].words != 0; i++) {
    if (pieces[i].state == RIG_FREE)
      ta_heap_add_free(&rig.heap, rig.at[i], pieces[i].words);
    else if (pieces[i].state == RIG_LIVE)
      add_block(rig.at[i], pieces[i].words, MODEL_RECORD);
    else
      add_block(rig.at[i], pieces[i].words, MODEL_FINALISED)->reachable = false;
  }
}

ta_word *rig_allocate(size_t words, enum model_kind kind) {
  const ta_word *expected = model_placement(&rig.model, &rig.heap, words);
  ta_word *block = ta_heap_allocate(&rig.heap, words);
  assert_ptr_equal(block, expected);
  if (block != NULL)
    add_block(block, words, kind);
  return block;
}

void rig_begin_sweep(void) {
  model_mark(&rig.model, SIZE_MAX);
  ta_sweep_begin(&rig.heap);
  rig.model.phase = TA_SWEEPING;
  rig.model.cursor = rig.model.chunks[0].start;
}

static void sweep_one(const struct ta_chunk_view *chunk) {
  ta_word *const block = (ta_word *)rig.model.cursor;
  const ta_word *next = block + ta_words(*block);
  if (ta_colour(*block) == TA_WHITE)
    next = ta_sweep(&rig.heap, block, chunk->start + chunk->words);
  else if (ta_colour(*block) == TA_BLUE)
    rig.last_hole = (uintptr_t)(block + 1);
  else
    *block &= ~(ta_word)TA_COLOUR_MASK;
  model_swept(&rig.model, block, next);
  rig.model.cursor = next;
}

void rig_sweep(size_t steps) {
  struct model *model = &rig.model;
  for (; steps > 0 && model->phase == TA_SWEEPING; steps--) {
    const struct ta_chunk_view *chunk = model_chunk_of(model, model->cursor);
    if (chunk != NULL) {
      sweep_one(chunk);
      continue;
    }
    chunk = model_chunk_of(model, model->cursor - 1) + 1;
    if (chunk == model->chunks + model->chunk_count)
      model->phase = TA_IDLE;
    else
      model->cursor = chunk->start;
  }
}

void rig_collect(void) {
  rig_sweep(SIZE_MAX);
  rig_begin_sweep();
  rig_sweep(SIZE_MAX);
}

void rig_check(void) {
  model_compare(&rig.model, &rig.heap, rig.heap.free_words);
}
