/* Allocation in the major heap. Each block is taken from the allocator together with room
 * for a red zone after it, and gets a record in the history. Any domain may allocate.
 *
 * The module also wraps caml_alloc_shr and its variants, to note who called them. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_ALLOCATE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_ALLOCATE_H

#include "integration/common/family.h"

/* For a compaction: copies a live block into `heap`, colour included, and records that it has
 * moved. Returns the copy, or NULL if there is no memory. The caller has muted Valgrind. */
ta_word *ta_major_copy(struct caml_heap_state *heap, ta_word *block);

/* The runtime's three callers of caml_shared_try_alloc each call one of these instead: the minor
 * collector, Marshal's reader, and caml_alloc_shr. */
TA_SHARED __typeof__(caml_shared_try_alloc) treealloc_checker_allocate_promoted,
    treealloc_checker_allocate_unmarshalled, treealloc_checker_allocate_directly;

#endif
