/* Atomic.make_contended promises a cache line that no other block shares. The stock heap keeps that
 * promise through the layout of its pools, so the tree has a primitive of its own. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_CONTENDED_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_CONTENDED_H

#include "integration/ocaml5/tree/heaps.h"

/* Headers have no reserved bits. So the argument for them, which the runtime passes on unread, can
 * tell caml_shared_try_alloc to call ta_allocate_line. */
enum { TA_WANTS_LINE = 0x11e };

/* A block of tag 0 that fills a cache line and never moves, or NULL if there is no memory. */
ta_word *ta_allocate_line(struct ta_local *local);

TA_SHARED value caml_atomic_make_contended(value contents);

#endif
