/* Memory for the nodes of the index, where it must not come from malloc.
 *
 * malloc gives addresses back only from the top of its heap. If the OCaml heap has memory there
 * too, one node above it would keep all of that mapped once it is freed. So these nodes are cut
 * from *sheets*, which come from mmap. A sheet goes back with its last node, but for one spare.
 *
 * Any thread may use the source. Nothing here changes errno.
 */
#ifndef TREEALLOC_ALLOC_NODES_H
#define TREEALLOC_ALLOC_NODES_H

#include "alloc/radix.h"

enum { TA_SHEET_BYTES = 64 << 10 }; /* enough to index about 10 MiB of heap */

/* Each request is for one node. */
extern const struct ta_node_source ta_nodes_source;

/* Frees every node at once, but keeps the spare. A small heap may be compacted in every cycle, and
 * would spend much of its time on faulting the index in again. */
void ta_nodes_recycle(void);

/* The same, and the spare goes too. */
void ta_nodes_free_all(void);

#endif
