/* Memory for the nodes of the tree's index, taken from mmap. It must not come from malloc: the
 * stock runtime gets its chunks there, and a small block of ours above a chunk would keep malloc
 * from giving that chunk back to the system once it is freed. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_NODES_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_NODES_H

#include "alloc/radix.h"

/* Freeing a single node does nothing. The index is only ever discarded whole, by one of the two
 * functions below. */
extern const struct ta_node_source ta_nodes_source;

void ta_nodes_free_all(void);

/* The same, but keeps a little memory for the next index. A small heap may be compacted in every
 * cycle, and would spend much of its time on faulting the index in again. */
void ta_nodes_recycle(void);

#endif
