/* Compaction of the tree's heaps, under the checker.
 *
 * The allocator's own compactor moves as little as it can, so a pointer that a stub wrongly keeps
 * across a compaction would usually stay good, and the fault would go unseen. Under the checker
 * every movable block moves to other slabs, and those that it leaves are protected (slabs.h), so
 * that the first use of a stale pointer is caught. Blocks of more than 128 words stay where they
 * are, as C code may expect.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_COMPACTION_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_COMPACTION_H

#include "integration/common/family.h"

/* major_gc.o calls this in place of caml_compact_heap: on each domain, with the world stopped. */
TA_SHARED __typeof__(caml_compact_heap) treealloc_checker_compact;

#endif
