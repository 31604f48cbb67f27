/* Allocation in OCaml 4's major heap. Each block is taken from the allocator together with its red
 * zone, and recorded in the history.
 *
 * allocate.c defines caml_alloc_shr, caml_alloc_shr_with_profinfo, caml_alloc_shr_no_track_noexc
 * and caml_alloc_shr_for_minor_gc. They behave as the runtime's do, and also check that the
 * allocator hands out free memory and keeps its count of free words right. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_ALLOCATE_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_ALLOCATE_H

#include "alloc/block.h"
#include "checker/history.h"
#include "checker/stacks.h"

#include <stddef.h>

/* Allocates a block of `words` with its red zone and record, or returns NULL if memory has run out.
 * It never collects. The caller mutes Valgrind. */
ta_word *ta_major_allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born);

/* Writes the red zone and the records for a block that already has its header and room for the
 * zone. Returns the block's record. */
union ta_record *ta_major_guard(ta_word *block, size_t zone_words, ta_stack born);

#endif
