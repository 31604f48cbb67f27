/* What both tree/ and stock/ offer the checker beyond the runtime's free-list interface. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_BACKEND_H
#define TREEALLOC_INTEGRATION_OCAML4_BACKEND_H

#include "alloc/heap.h"
#include "integration/ocaml4/runtime.h"

/* NULL over the stock allocator. */
TA_SHARED const struct ta_heap *treealloc_tree(void);

/* A chunk that only has to be linked into the runtime's list, or NULL. */
TA_SHARED char *treealloc_new_chunk(asize_t bytes);

/* The two steps that undo treealloc_new_chunk. Between them the chunk keeps its addresses. */
TA_SHARED void treealloc_forget_chunk(char *chunk);
TA_SHARED void treealloc_free_chunk(char *chunk);

#endif
