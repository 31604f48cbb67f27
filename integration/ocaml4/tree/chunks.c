#include "integration/ocaml4/tree/chunks.h"

#include "integration/ocaml4/tree/state.h"

/* The runtime's flags for Gc.control's `verbose`. */
enum { VERBOSE_HEAP_SIZE = 0x04 };

enum { STEPS_PER_INCREMENT = 4 };

static char *from_arena(size_t bytes) {
  const struct ta_mapping mapping = ta_arena_map(&ta_state.arena, sizeof(heap_chunk_head) + bytes);
  return mapping.start == NULL ? NULL : ta_chunk_format(mapping.start, mapping.bytes);
}

static char *obtain(size_t bytes) {
  char *chunk = caml_use_huge_pages ? caml_alloc_for_heap(bytes) : from_arena(bytes);
  if (chunk == NULL)
    chunk = caml_use_huge_pages ? from_arena(bytes) : caml_alloc_for_heap(bytes);
  return chunk;
}

void treealloc_free_chunk(char *chunk) {
  if (ta_arena_owns(&ta_state.arena, chunk)) {
    const struct ta_mapping mapping = {Chunk_block(chunk),
                                       sizeof(heap_chunk_head) + Chunk_size(chunk)};
    ta_arena_unmap(&ta_state.arena, mapping);
  } else {
    caml_free_for_heap(chunk);
  }
}

void treealloc_forget_chunk(char *chunk) {
  ta_heap_remove_chunk(&ta_state.heap, (ta_word *)chunk, ta_chunk_words(chunk));
  if (!ta_arena_owns(&ta_state.arena, chunk))
    caml_page_table_remove(In_heap, chunk, chunk + Chunk_size(chunk));
}

/* Makes a chunk known to the index and the page table: all that can fail for want of memory. */
static bool introduce(char *chunk) {
  if (!ta_heap_add_chunk(&ta_state.heap, (ta_word *)chunk, ta_chunk_words(chunk)))
    return false;
  if (ta_arena_owns(&ta_state.arena, chunk) ||
      caml_page_table_add(In_heap, chunk, chunk + Chunk_size(chunk)) == 0)
    return true;
  treealloc_forget_chunk(chunk);
  return false;
}

char *treealloc_new_chunk(asize_t bytes) {
  char *chunk = obtain(bytes);
  if (chunk == NULL || introduce(chunk))
    return chunk;
  treealloc_free_chunk(chunk);
  return NULL;
}

/* The runtime's next step after treealloc_new_chunk, which has done it already. */
int treealloc_chunk_pages_added(int kind, void *start, void *end) {
  (void)kind, (void)start, (void)end;
  return 0;
}

/* The sweeper relies on the list being in address order. */
static void link_in(char *chunk) {
  char **link = &caml_heap_start;
  while (*link != NULL && *link < chunk)
    link = &Chunk_next(*link);
  ta_chunk_link(link, chunk);
  caml_gc_message(VERBOSE_HEAP_SIZE, "Growing heap to %ldk bytes\n",
                  Caml_state->stat_heap_wsz / (long)Wsize_bsize(1024));
}

int caml_add_to_heap(char *chunk) {
  if (!introduce(chunk))
    return -1;
  link_in(chunk);
  return 0;
}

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

static bool grow(size_t words) {
  size_t chunk_words = with_overhead(words);
  if (chunk_words < increment_words())
    chunk_words = increment_words();
  if (chunk_words > Max_wosize)
    chunk_words = Max_wosize + 1;
  /* Near the end of memory, ask for less and less, down to the block itself. */
  char *chunk = NULL;
  while ((chunk = treealloc_new_chunk(Bsize_wsize(chunk_words))) == NULL && chunk_words > words)
    chunk_words = words + (chunk_words - words) / 2;
  if (chunk == NULL) {
    caml_gc_message(VERBOSE_HEAP_SIZE, "No room for growing heap\n");
    return false;
  }
  link_in(chunk);
  const value hole = Val_hp(chunk);
  Hd_val(hole) = ta_hole_header(ta_chunk_words(chunk));
  Field(hole, 0) = 0;
  Field(hole, 1) = hole;
  caml_fl_add_blocks(hole);
  return true;
}

ta_word *ta_chunks_allocate(size_t words) {
  ta_word *block = ta_heap_allocate(&ta_state.heap, words);
  return block == NULL && grow(words) ? ta_heap_allocate(&ta_state.heap, words) : block;
}

void ta_chunks_remove(char **link) {
  char *chunk = *link;
  ta_chunk_unlink(link);
  caml_gc_message(VERBOSE_HEAP_SIZE, "Shrinking heap to %ldk words\n",
                  Caml_state->stat_heap_wsz / 1024);
  treealloc_forget_chunk(chunk);
  treealloc_free_chunk(chunk);
}

/* The compactor counts on the first chunk staying. */
void caml_shrink_heap(char *chunk) {
  if (chunk != caml_heap_start)
    ta_chunks_remove(ta_chunk_link_to(chunk));
}

/* In pooling mode caml_shutdown frees all that the runtime allocated, so the heap goes too. */
static bool pooling;

void treealloc_create_pool(void) {
  pooling = true;
  caml_stat_create_pool();
}

void treealloc_destroy_pool(void) {
  if (pooling) {
    ta_heap_reset(&ta_state.heap);
    while (caml_heap_start != NULL)
      ta_chunks_remove(&caml_heap_start);
  }
  caml_stat_destroy_pool();
}
