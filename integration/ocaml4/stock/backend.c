#include "integration/ocaml4/backend.h"

const struct ta_heap *treealloc_tree(void) {
  return NULL;
}

char *treealloc_new_chunk(asize_t bytes) {
  char *chunk = caml_alloc_for_heap(bytes);
  if (chunk == NULL || caml_page_table_add(In_heap, chunk, chunk + Chunk_size(chunk)) == 0)
    return chunk;
  treealloc_forget_chunk(chunk);
  treealloc_free_chunk(chunk);
  return NULL;
}

void treealloc_forget_chunk(char *chunk) {
  caml_page_table_remove(In_heap, chunk, chunk + Chunk_size(chunk));
}

void treealloc_free_chunk(char *chunk) {
  caml_free_for_heap(chunk);
}
