/* When memory goes back to the system. alloc/trim.h decides how much. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_GIVE_BACK_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_GIVE_BACK_H

#include <stdbool.h>

/* Surveys the heap and unlinks surplus empty chunks, so that the GC's pacing follows. This is the
 * moment at which neither the marker nor the sweeper has a place in the list of chunks. */
void ta_give_back_before_sweep(void);

/* Purges some of the idle pages, few enough to keep the pause short. */
void ta_give_back_after_slice(void);

/* Unmaps the chunks that a compaction has taken out of the heap, unless they are held. */
void ta_give_back_after_compaction(void);

/* Unmaps all spares and ends any hold, because the system is short of memory. Returns whether there
 * were any. */
bool ta_give_back_spares(void);

#endif
