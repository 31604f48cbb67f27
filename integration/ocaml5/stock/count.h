/* --with-alloc=stock on OCaml 5: the runtime's own heap, with a count of allocations for stats=1.
 * The runtime calls these in place of the functions that they are named after. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_STOCK_COUNT_H
#define TREEALLOC_INTEGRATION_OCAML5_STOCK_COUNT_H

#include "integration/ocaml5/backend.h"

TA_SHARED __typeof__(caml_init_shared_heap) treealloc_init_shared_heap;
TA_SHARED __typeof__(caml_shared_try_alloc) treealloc_shared_try_alloc;

#endif
