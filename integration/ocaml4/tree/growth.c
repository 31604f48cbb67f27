/* By how much the heap grows. */
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/give_back.h"
#include "integration/ocaml4/tree/state.h"

enum { STEPS_PER_INCREMENT = 4 };

/* A chunk costs us one system call and no entries in a table, so the default increment is taken in
 * smaller steps, and holes get used before fresh memory does. One that the user chose is kept. */
static size_t increment_words(void) {
  const size_t words = caml_clip_heap_chunk_wsz(0);
  return caml_major_heap_increment == Heap_chunk_def ? words / STEPS_PER_INCREMENT : words;
}

/* As in the stock runtime, a large block comes with its share of space_overhead. */
static size_t with_overhead(size_t words) {
  size_t overhead_words = 0;
  if (__builtin_mul_overflow(words / 100, caml_percent_free, &overhead_words) ||
      overhead_words > Max_wosize)
    return Max_wosize;
  return words + overhead_words;
}

/* Only promotion, for which failing is fatal, may take the last of the memory. */
static char *try_chunk(size_t words, enum ta_use use) {
  const size_t mapped_bytes = ta_backend.arena.mapped_bytes;
  char *chunk = ta_chunks_new(Bsize_wsize(words), use);
  const bool took_nothing =
      ta_arena_owns(&ta_backend.arena, chunk) && ta_backend.arena.mapped_bytes <= mapped_bytes;
  if (chunk == NULL || took_nothing || Caml_state->in_minor_collection ||
      ta_arena_has_headroom(TA_UNIT_BYTES))
    return chunk;
  treealloc_forget_chunk(chunk);
  treealloc_free_chunk(chunk);
  return NULL;
}

static bool grow(size_t words, enum ta_use use) {
  size_t chunk_words = with_overhead(words);
  if (chunk_words < increment_words())
    chunk_words = increment_words();
  if (chunk_words > Max_wosize)
    chunk_words = Max_wosize + 1;
  /* Near the end of memory, ask for less and less, down to the block itself. */
  char *chunk = NULL;
  while ((chunk = try_chunk(chunk_words, use)) == NULL &&
         (ta_give_back_spares() || chunk_words > words))
    chunk_words = words + (chunk_words - words) / 2;
  if (chunk == NULL) {
    caml_gc_message(TA_VERBOSE_HEAP_SIZE, "No room for growing heap\n");
    return false;
  }
  ta_chunks_add(chunk);
  const value hole = Val_hp(chunk);
  Hd_val(hole) = ta_hole_header(ta_chunk_words(chunk));
  Field(hole, 0) = 0;
  Field(hole, 1) = hole;
  caml_fl_add_blocks(hole);
  return true;
}

__attribute__((noinline)) static ta_word *search_or_grow(size_t words, enum ta_use use) {
  ta_word *block = ta_heap_allocate(&ta_backend.heap, words);
  return block == NULL && grow(words, use) ? ta_heap_allocate(&ta_backend.heap, words) : block;
}

ta_word *ta_chunks_allocate(size_t words, enum ta_use use) {
  ta_word *block = ta_heap_allocate_quickly(&ta_backend.heap, words);
  return block != NULL ? block : search_or_grow(words, use);
}
