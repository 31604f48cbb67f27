/* The runtime's own freelist.o as the subject, with the few functions that it needs around it. This
 * tests the harness: best-fit is known to be right, so a fault found here means that the harness
 * calls the allocator in a way that the runtime would not. */
#include "fuzz/freelist/subject.h"

#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/system.h"

void subject_start(bool huge_pages, bool release) {
  (void)huge_pages, (void)release;
  caml_set_allocation_policy(caml_policy_best_fit);
}

static void remove_chunk(char **link) {
  char *chunk = *link;
  ta_chunk_list_remove(link);
  caml_page_table_remove(In_heap, chunk, chunk + Chunk_size(chunk));
  caml_free_for_heap(chunk);
}

void subject_stop(void) {
  caml_fl_reset_and_switch_policy(-1);
  while (caml_heap_start != NULL)
    remove_chunk(&caml_heap_start);
}

const struct ta_heap *subject_tree(void) {
  return NULL;
}

size_t subject_held_words(void) {
  return 0;
}

bool subject_purges(void) {
  return false;
}

size_t subject_pressure_words(void) {
  return (size_t)Caml_state->stat_heap_wsz;
}

char *subject_new_chunk(size_t bytes) {
  char *chunk = caml_alloc_for_heap(bytes);
  if (chunk == NULL || caml_page_table_add(In_heap, chunk, chunk + bytes) == 0)
    return chunk;
  caml_free_for_heap(chunk);
  return NULL;
}

void subject_limit_allowance(size_t allowance) {
  (void)allowance;
}

void subject_promote(value *root) {
  caml_oldify_one(*root, root);
}

int caml_page_table_add(int kind, void *start, void *end) {
  return treealloc_stock_page_table_add(kind, start, end);
}

int caml_page_table_remove(int kind, void *start, void *end) {
  return treealloc_stock_page_table_remove(kind, start, end);
}

int caml_page_table_lookup(void *address) {
  return treealloc_stock_page_table_lookup(address);
}

int subject_lookup_for_marking(void *address) {
  return caml_page_table_lookup(address);
}

void caml_major_collection_slice(intnat work) {
  treealloc_stock_major_collection_slice(work);
}

static void link_chunk(char *chunk) {
  char **link = &caml_heap_start;
  while (*link != NULL && *link < chunk)
    link = &Chunk_next(*link);
  ta_chunk_list_insert(link, chunk);
}

int caml_add_to_heap(char *chunk) {
  if (caml_page_table_add(In_heap, chunk, chunk + Chunk_size(chunk)) != 0)
    return -1;
  link_chunk(chunk);
  return 0;
}

void caml_shrink_heap(char *chunk) {
  if (chunk != caml_heap_start)
    remove_chunk(ta_chunk_list_find(chunk));
}

value caml_alloc_shr_no_track_noexc(mlsize_t wosize, tag_t tag) {
  const size_t words = Whsize_wosize(wosize);
  header_t *block = caml_fl_allocate(wosize);
  if (block == NULL) {
    char *chunk = subject_new_chunk(Bsize_wsize(caml_clip_heap_chunk_wsz(words)));
    if (chunk == NULL)
      return 0;
    link_chunk(chunk);
    collector_add_hole(chunk);
    block = caml_fl_allocate(wosize);
  }
  *block = model_new_header(&model, block, words, MODEL_RECORD) & ~(ta_word)TA_TAG_MASK;
  *block |= tag;
  caml_allocated_words += words;
  return Val_hp(block);
}

value caml_alloc_shr(mlsize_t wosize, tag_t tag) {
  const value block = caml_alloc_shr_no_track_noexc(wosize, tag);
  if (block == 0)
    caml_raise_out_of_memory();
  return block;
}

value caml_alloc_shr_for_minor_gc(mlsize_t wosize, tag_t tag, header_t young_header) {
  (void)young_header;
  return caml_alloc_shr(wosize, tag);
}
