/* What both tree/ and stock/ offer the checker, the timer and `treealloc run`. That the symbol
 * exists shows that a program was linked with one of our runtimes. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_BACKEND_H
#define TREEALLOC_INTEGRATION_OCAML5_BACKEND_H

#include "alloc/domains/world.h"
#include "integration/ocaml5/runtime.h"

/* All heaps of the process, or NULL over the stock allocator. */
TA_SHARED struct ta_world *treealloc_world(void);

/* Over the tree, the runtime's handle of a domain's heap is our own structure. */
static inline struct ta_local *ta_local_of(struct caml_heap_state *heap) {
  return (struct ta_local *)heap;
}

#endif
