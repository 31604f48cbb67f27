/* Compaction of OCaml 4's major heap under the checker.
 *
 * The compactor slides blocks towards the head of its list of chunks, so a stale pointer would
 * usually land in some other live block. We put a fresh chunk at the head of the list. Everything
 * then moves there, and the old chunks stay protected for a while, so that a stale pointer faults.
 *
 * The compactor might also part a block from its red zone, and it does not say where blocks went.
 * So before it runs we fold each block: its header is enlarged to cover the zone, and the zone's
 * last two words carry the block's record and true size, encoded as OCaml integers. Afterwards we
 * unfold each block at its new place.
 *
 * compaction.c wraps caml_fl_reset_and_switch_policy, which the compactor calls first, to do the
 * folding. It also defines ta_compaction_left of integration/common/checker/host_major.h. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_COMPACTION_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_COMPACTION_H

#include "integration/common/family.h"

/* Replaces the compactor's call of caml_shrink_heap. It takes an emptied chunk out of the heap, and
 * protects it instead of freeing it. */
TA_SHARED void treealloc_checker_drop_chunk(char *chunk);

/* Replaces caml_shrink_mark_stack, the compactor's last call. It unfolds and checks the heap. */
TA_SHARED void treealloc_checker_after_compaction(void);

#endif
