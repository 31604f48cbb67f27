/* What the checker needs from the allocator under it, beyond the runtime's free-list interface.
 * tree/ and stock/ each define these functions. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_BACKEND_H
#define TREEALLOC_INTEGRATION_OCAML4_BACKEND_H

#include "alloc/heap.h"
#include "integration/ocaml4/runtime.h"

/* The tree allocator's state, or NULL if the allocator is the stock one. */
TA_SHARED const struct ta_heap *treealloc_tree(void);

/* Allocates a chunk of at least `bytes` and makes it known to the allocator and the page table,
 * or returns NULL. The caller links it into the runtime's list of chunks. */
TA_SHARED char *treealloc_new_chunk(asize_t bytes);

/* These undo treealloc_new_chunk in two steps. After the first, the chunk no longer counts as
 * heap, but its memory stays mapped, so the checker can keep it protected. The second gives the
 * memory back. */
TA_SHARED void treealloc_forget_chunk(char *chunk);
TA_SHARED void treealloc_free_chunk(char *chunk);

#endif
