/* The quarantine of OCaml 4's major heap: dead blocks that are kept from the allocator for a while,
 * so that a use after free meets poison and not some new block.
 *
 * A dead block joins it if there is room. The free-list interface lets a block be freed only as the
 * sweeper passes it, so blocks cannot leave one by one as others arrive. Instead, a sweep that
 * finds the quarantine more than half full frees all that was in it. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_QUARANTINE_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_QUARANTINE_H

#include "alloc/block.h"

#include <stdbool.h>
#include <stddef.h>

/* The size of the quarantined blocks, with their red zones. */
size_t ta_quarantine_words(void);

/* Decides whether the sweep that is starting empties the quarantine. */
void ta_quarantine_before_sweep(void);

/* Sweeps from `first`, which is not black, towards `limit`: finalises the dead blocks, and records
 * their death. It stops at the end of a row of blocks and holes that all go the same way, and
 * returns that end. `*withheld` is false if the allocator is to have the row, and true if not. */
ta_word *ta_quarantine_sort(ta_word *first, const ta_word *limit, bool *withheld);

/* Checks a quarantined block's poison, and takes it out of the quarantine. The caller frees it. */
void ta_quarantine_leave(ta_word *block);

#endif
