/* The memory under the tree's heaps, which the depot lends in slabs.
 *
 * For Valgrind all of it is forbidden from the moment that it is mapped, and a block is accessible
 * only from its birth to its death. So nothing has to change as slabs come, go or change domains.
 *
 * The depot unmaps nothing unless memory runs out, whatever the option `release` says. A stale
 * pointer therefore still leads into the heap, where it is recognised.
 *
 * This module also defines the functions of host_major.h that ask where the heap's memory is and
 * how large it is. Any domain may call those.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_SLABS_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_SLABS_H

#include "integration/ocaml5/backend.h"

/* domain.o calls this in place of caml_init_shared_heap. The first call sets the depot up. */
TA_SHARED __typeof__(caml_init_shared_heap) treealloc_checker_open_heap;

/* Keeps a chunk that a compaction has emptied, and that no space has any more, from being lent
 * again. It is protected, so a stale pointer into it faults, and it takes no memory. The world is
 * stopped. */
void ta_slabs_withhold(struct ta_chunk chunk);

/* Returns the oldest withheld chunks to the depot, until those that remain are few. The world is
 * stopped. */
void ta_slabs_return_oldest(void);

#endif
