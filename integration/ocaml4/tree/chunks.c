#include "integration/ocaml4/tree/chunks.h"

#include "alloc/bounds.h"
#include "alloc/malloc_limits.h"
#include "integration/ocaml4/tree/seams.h"
#include "integration/ocaml4/tree/state.h"

static struct ta_mapping mapping_of(const char *chunk) {
  return (struct ta_mapping){Chunk_block(chunk), sizeof(heap_chunk_head) + Chunk_size(chunk)};
}

static char *from_arena(size_t bytes, enum ta_use use) {
  const size_t whole_bytes = sizeof(heap_chunk_head) + bytes;
  struct ta_mapping mapping = ta_spares_take(&ta_backend.spares, &ta_backend.arena, whole_bytes);
  if (mapping.start == NULL) {
    /* Spares that are of no use here must not add to the peak. */
    ta_spares_unmap(&ta_backend.spares, &ta_backend.arena, whole_bytes);
    ta_peak_forget(&ta_backend.peak);
    mapping = ta_arena_map(&ta_backend.arena, whole_bytes, use);
    if (mapping.start != NULL)
      ta_trim_note_untouched(&ta_backend.trim, &ta_backend.arena, mapping);
  }
  if (mapping.start == NULL)
    return NULL;
  return ta_chunk_format(mapping.start, mapping.bytes);
}

static char *obtain(size_t bytes, enum ta_use use) {
  char *chunk = caml_use_huge_pages ? caml_alloc_for_heap(bytes) : from_arena(bytes, use);
  if (chunk == NULL)
    chunk = caml_use_huge_pages ? from_arena(bytes, use) : caml_alloc_for_heap(bytes);
  return chunk;
}

/* Chunks that wait to leave the page table, which may need memory even to remove an entry. If one
 * were freed, the collector would take whatever malloc put there next for part of the heap. */
static char *stranded;

static void free_stranded(void) {
  while (stranded != NULL) {
    char *const chunk = stranded;
    if (Is_in_heap(chunk) && caml_page_table_remove(In_heap, chunk, chunk + Chunk_size(chunk)) != 0)
      return;
    stranded = Chunk_next(chunk);
    caml_free_for_heap(chunk);
  }
}

void treealloc_free_chunk(char *chunk) {
  if (ta_arena_owns(&ta_backend.arena, chunk)) {
    ta_arena_unmap(&ta_backend.arena, mapping_of(chunk));
  } else {
    Chunk_next(chunk) = stranded;
    stranded = chunk;
    free_stranded();
  }
}

void treealloc_forget_chunk(char *chunk) {
  ta_heap_remove_chunk(&ta_backend.heap, (ta_word *)chunk, ta_chunk_words(chunk));
  if (ta_arena_owns(&ta_backend.arena, chunk))
    ta_seams_forget(mapping_of(chunk));
  else
    caml_page_table_remove(In_heap, chunk, chunk + Chunk_size(chunk));
}

/* Makes a chunk known to the index and the page table: all that can fail for want of memory. */
static bool introduce(char *chunk) {
  if (!ta_heap_add_chunk(&ta_backend.heap, (ta_word *)chunk, ta_chunk_words(chunk)))
    return false;
  if (ta_arena_owns(&ta_backend.arena, chunk) ||
      caml_page_table_add(In_heap, chunk, chunk + Chunk_size(chunk)) == 0)
    return true;
  treealloc_forget_chunk(chunk);
  return false;
}

char *ta_chunks_new(size_t bytes, enum ta_use use) {
  free_stranded();
  char *chunk = obtain(bytes, use);
  if (chunk == NULL || introduce(chunk))
    return chunk;
  treealloc_free_chunk(chunk);
  return NULL;
}

char *treealloc_new_chunk(asize_t bytes) {
  return ta_chunks_new(bytes, TA_DENSE);
}

/* The runtime's next step after treealloc_new_chunk, which has done it already. */
int treealloc_chunk_pages_added(int kind, void *start, void *end) {
  (void)kind, (void)start, (void)end;
  return 0;
}

/* The sweeper relies on the list being in address order. */
void ta_chunks_add(char *chunk) {
  char **link = &caml_heap_start;
  while (*link != NULL && *link < chunk)
    link = &Chunk_next(*link);
  ta_chunk_list_insert(link, chunk);
  caml_gc_message(TA_VERBOSE_HEAP_SIZE, "Growing heap to %ldk bytes\n",
                  Caml_state->stat_heap_wsz / (long)Wsize_bsize(1024));
}

int caml_add_to_heap(char *chunk) {
  if (!introduce(chunk))
    return -1;
  ta_chunks_add(chunk);
  ta_freelist_chunk_added();
  return 0;
}

void ta_chunks_remove(char **link) {
  char *chunk = *link;
  ta_chunk_list_remove(link);
  caml_gc_message(TA_VERBOSE_HEAP_SIZE, "Shrinking heap to %ldk words\n",
                  Caml_state->stat_heap_wsz / 1024);
  treealloc_forget_chunk(chunk);
  if (ta_arena_owns(&ta_backend.arena, chunk))
    ta_spares_put(&ta_backend.spares, &ta_backend.arena, mapping_of(chunk));
  else
    treealloc_free_chunk(chunk);
}

/* The compactor counts on the first chunk staying. */
void caml_shrink_heap(char *chunk) {
  if (chunk == caml_heap_start)
    return;
  /* The stock heap's chunk would have had at least the size of its increment. */
  ta_malloc_limits_raise(ta_larger(Chunk_size(chunk), Bsize_wsize(caml_clip_heap_chunk_wsz(0))));
  ta_chunks_remove(ta_chunk_list_find(chunk));
}

/* In pooling mode caml_shutdown frees all that the runtime allocated, so the heap goes too. */
static bool pooling;

void treealloc_create_pool(void) {
  pooling = true;
  caml_stat_create_pool();
}

void treealloc_destroy_pool(void) {
  if (pooling) {
    ta_heap_reset(&ta_backend.heap);
    while (caml_heap_start != NULL)
      ta_chunks_remove(&caml_heap_start);
    ta_spares_unmap(&ta_backend.spares, &ta_backend.arena, SIZE_MAX);
  }
  caml_stat_destroy_pool();
}
