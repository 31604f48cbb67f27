#include "fuzz/freelist/collector.h"

#include "fuzz/freelist/subject.h"
#include "fuzz/freelist/system.h"

enum { MINOR_HEAP_WORDS = 4096, AUTOMATIC_SLICE = -1 };

static caml_domain_state domain;
static size_t increment;
static char *sweep_chunk;
static size_t slice_steps, slice_allowance;
static size_t stock_words;

jmp_buf collector_handler;

caml_domain_state *Caml_state = &domain;
header_t *caml_atom_table;
char *caml_heap_start;
char *caml_gc_sweep_hp;
int caml_gc_phase;
uintnat caml_allocated_words;
uintnat caml_major_heap_increment;
int caml_major_window = 1;
double caml_major_ring[Max_major_window];
int caml_major_ring_index;
uintnat caml_percent_free;
uintnat caml_use_huge_pages;

asize_t caml_clip_heap_chunk_wsz(asize_t wsz) {
  return wsz < increment ? increment : wsz;
}

void caml_raise_out_of_memory(void) {
  longjmp(collector_handler, 1);
}

void caml_fatal_error(char *message, ...) {
  model_fail("fatal error: %s", message);
}

/* The adapter also calls these, which have no effect on the heap. */

void caml_gc_message(int level, char *message, ...) {
  (void)level, (void)message;
}

void caml_memprof_track_alloc_shr(value block) {
  (void)block;
}

void caml_request_major_slice(void) {
}

void caml_stat_create_pool(void) {
}

void caml_stat_destroy_pool(void) {
}

static void set_phase(int phase) {
  caml_gc_phase = phase;
  model.phase = (enum ta_cycle_phase)phase;
}

static void set_cursor(char *cursor) {
  caml_gc_sweep_hp = cursor;
  model.cursor = (const ta_word *)cursor;
}

void collector_reset(size_t increment_words, bool default_increment, size_t percent_free) {
  domain = (caml_domain_state){.minor_heap_wsz = MINOR_HEAP_WORDS};
  increment = increment_words;
  caml_major_heap_increment = default_increment ? Heap_chunk_def : increment_words;
  caml_percent_free = percent_free;
  caml_heap_start = NULL;
  stock_words = 0;
  caml_allocated_words = 0;
  set_cursor(NULL);
  set_phase(Phase_mark);
}

/* Links a chunk at the head of the list, whatever its address. The runtime does so, bypassing
 * caml_add_to_heap, with its first chunk and with the one that it recompacts into. */
static void push_chunk(char *chunk) {
  ta_chunk_list_insert(&caml_heap_start, chunk);
}

void collector_start(size_t words) {
  char *chunk = subject_new_chunk(Bsize_wsize(words));
  if (chunk == NULL)
    model_fail("there is no first chunk");
  push_chunk(chunk);
  caml_fl_init_merge();
  caml_make_free_blocks((value *)chunk, ta_chunk_words(chunk), 1, Caml_white);
  set_phase(Phase_idle);
}

void collector_add_hole(char *chunk) {
  const value hole = Val_hp(chunk);
  Hd_val(hole) = ta_hole_header(ta_chunk_words(chunk));
  Field(hole, 0) = 0;
  Field(hole, 1) = hole;
  caml_fl_add_blocks(hole);
}

static size_t list_chunks(struct ta_chunk_view chunks[MODEL_MAX_CHUNKS]) {
  size_t count = 0;
  size_t words = 0;
  for (char *chunk = caml_heap_start; chunk != NULL && count < MODEL_MAX_CHUNKS;
       chunk = Chunk_next(chunk)) {
    chunks[count++] = (struct ta_chunk_view){(const ta_word *)chunk, ta_chunk_words(chunk)};
    words += ta_chunk_words(chunk);
  }
  if (count == 0 || count != (size_t)domain.stat_heap_chunks ||
      words != (size_t)domain.stat_heap_wsz)
    model_fail("the runtime counts %ld words in %ld chunks, and has %zu in %zu",
               domain.stat_heap_wsz, domain.stat_heap_chunks, words, count);
  return count;
}

void collector_note_chunks(void) {
  struct ta_chunk_view chunks[MODEL_MAX_CHUNKS];
  const size_t count = list_chunks(chunks);
  model_set_chunks(&model, chunks, count);
}

size_t collector_stock_words(void) {
  return stock_words > (size_t)domain.stat_heap_wsz ? stock_words : (size_t)domain.stat_heap_wsz;
}

static void begin_sweep(void) {
  stock_words = collector_stock_words();
  collector_note_chunks();
  if (caml_gc_phase == Phase_clean)
    model_pages_survey(&model_pages, &model);
  set_cursor(caml_heap_start);
  caml_fl_init_merge();
  collector_note_chunks();
  set_phase(Phase_sweep);
  sweep_chunk = caml_heap_start;
  set_cursor(sweep_chunk);
}

static void sweep_one(char *limit) {
  ta_word *const block = (ta_word *)caml_gc_sweep_hp;
  ta_word *next = block + ta_words(*block);
  if (ta_colour(*block) == TA_WHITE) {
    caml_gc_sweep_hp = (char *)next;
    next = caml_fl_merge_block(Val_hp(block), limit);
  } else if (ta_colour(*block) == TA_BLUE) {
    caml_fl_merge = Val_hp(block);
  } else {
    *block &= ~(ta_word)TA_COLOUR_MASK;
  }
  model_swept(&model, block, next);
  set_cursor((char *)next);
}

static void sweep(size_t steps) {
  for (; steps > 0 && caml_gc_phase == Phase_sweep; steps--) {
    char *const limit = sweep_chunk + Chunk_size(sweep_chunk);
    if (caml_gc_sweep_hp < limit)
      sweep_one(limit);
    else if ((sweep_chunk = Chunk_next(sweep_chunk)) != NULL)
      set_cursor(sweep_chunk);
    else
      set_phase(Phase_idle);
  }
}

static void advance(size_t steps) {
  switch (caml_gc_phase) {
  case Phase_idle:
    set_phase(Phase_mark);
    model_mark(&model, steps);
    break;
  case Phase_mark:
    model_mark(&model, SIZE_MAX);
    set_phase(Phase_clean);
    break;
  case Phase_clean:
    begin_sweep();
    break;
  default:
    sweep(steps);
  }
}

void treealloc_stock_major_collection_slice(intnat work) {
  (void)work;
  subject_limit_allowance(slice_allowance);
  advance(slice_steps);
  caml_allocated_words = 0;
}

static void check_purged(void) {
  const size_t pages = subject_purges() ? model_pages_overdue(&model_pages, &model) : 0;
  if (pages > 0)
    model_fail("%zu pages stayed idle, and are still resident", pages);
}

void collector_slice(size_t steps, size_t allowance) {
  slice_allowance = allowance;
  slice_steps = steps;
  const bool begins_sweep = caml_gc_phase == Phase_clean;
  const size_t returned_bytes = system_returned_bytes();
  caml_major_collection_slice(AUTOMATIC_SLICE);
  if (begins_sweep && system_returned_bytes() == returned_bytes)
    check_purged();
}

void collector_reach_sweep(void) {
  if (caml_gc_phase == Phase_sweep)
    return;
  while (caml_gc_phase != Phase_sweep)
    advance(0);
  check_purged();
}

void collector_finish_cycle(void) {
  collector_reach_sweep();
  sweep(SIZE_MAX);
}

/* The compactor takes every white header but a fragment's for a live block. */
static void check_compactable(const struct ta_chunk_view *chunks, size_t count) {
  size_t blocks = 0;
  for (size_t i = 0; i < count; i++) {
    const ta_word *const end = chunks[i].start + chunks[i].words;
    for (const ta_word *block = chunks[i].start; block < end; block += ta_words(*block)) {
      if (ta_words(*block) > (size_t)(end - block))
        model_fail("the compactor would walk off its chunk at %p", (const void *)block);
      blocks += *block != TA_FRAGMENT && ta_colour(*block) != TA_BLUE;
    }
  }
  if (blocks != model.block_count)
    model_fail("the compactor would find %zu blocks, not %zu", blocks, model.block_count);
}

static void compact(unsigned kept, intnat policy) {
  struct ta_chunk_view chunks[MODEL_MAX_CHUNKS];
  size_t used_words[MODEL_MAX_CHUNKS];
  caml_fl_reset_and_switch_policy(policy);
  const size_t count = list_chunks(chunks);
  check_compactable(chunks, count);
  model_pages_compact(&model_pages);
  stock_words = 0;
  model_compact(&model, chunks, count, used_words);
  for (size_t i = 0; i < count; i++) {
    char *chunk = (char *)chunks[i].start;
    Chunk_alloc(chunk) = Bsize_wsize(used_words[i]);
    if (used_words[i] == 0 && (kept >> i % 8 & 1) == 0)
      caml_shrink_heap(chunk);
  }
  caml_fl_init_merge();
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk))
    if (Chunk_alloc(chunk) < Chunk_size(chunk))
      caml_make_free_blocks((value *)(chunk + Chunk_alloc(chunk)),
                            Wsize_bsize(Chunk_size(chunk) - Chunk_alloc(chunk)), 1, Caml_white);
  collector_note_chunks();
}

/* Makes every live block white, as the compactor expects: finishes the cycle that has begun, if
 * any, and then runs a whole one. */
static void whiten(void) {
  if (caml_gc_phase != Phase_idle)
    collector_finish_cycle();
  collector_finish_cycle();
}

void collector_compact(unsigned kept, intnat policy) {
  whiten();
  compact(kept, policy);
}

void collector_recompact(size_t spare_words) {
  size_t words = TA_MIN_HOLE_WORDS + spare_words;
  for (size_t i = 0; i < model.block_count; i++)
    words += model.blocks[i].words;
  char *chunk = subject_new_chunk(Bsize_wsize(words));
  if (chunk == NULL)
    return;
  caml_make_free_blocks((value *)chunk, ta_chunk_words(chunk), 0, Caml_blue);
  if (*(const ta_word *)chunk != ta_hole_header(ta_chunk_words(chunk)))
    model_fail("the chunk for a second compaction is not one blue block");
  const size_t chunk_words = ta_chunk_words(chunk);
  push_chunk(chunk);
  compact(0, -1);
  if ((size_t)domain.stat_heap_wsz != chunk_words)
    model_fail("a second compaction left more than its own chunk");
}

void collector_finalise_heap(void) {
  whiten();
  for (size_t i = 0; i < model.block_count; i++)
    model.blocks[i].reachable = false;
  begin_sweep();
  sweep(SIZE_MAX);
  if (model.block_count != 0)
    model_fail("%zu blocks outlived the last sweep", model.block_count);
}
