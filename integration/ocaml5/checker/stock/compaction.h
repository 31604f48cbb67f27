/* Compaction of the runtime's own shared heap, under the checker.
 *
 * The runtime's compactor moves few blocks, and those into the gaps between others. So a pointer
 * that a stub wrongly keeps across a compaction would usually stay good, or land in another live
 * block, and the fault would go unseen. Under the checker every live block moves to fresh memory,
 * and the pools that it leaves are protected, so that the first use of a stale pointer is caught.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_STOCK_COMPACTION_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_STOCK_COMPACTION_H

#include "integration/common/family.h"

/* major_gc.o calls this in place of caml_compact_heap: on each domain, with the world stopped. */
TA_SHARED __typeof__(caml_compact_heap) treealloc_checker_compact;

/* shared_heap.o calls this in place of caml_stat_alloc_noexc. It refuses while the runtime's
 * compactor runs. Without memory for its counts of free slots, the compactor moves nothing itself,
 * but it still updates pointers and gives back empty pools. */
TA_SHARED void *treealloc_checker_allocate_for_heap(asize_t bytes);

#endif
