/* Memory for the index. The stock runtime takes its chunks from malloc, and small blocks of ours
 * between them would keep malloc from giving a freed chunk back to the system. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_NODES_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TREE_NODES_H

#include "alloc/radix.h"

/* Releasing one node does nothing. */
extern const struct ta_node_source ta_nodes_source;

void ta_nodes_free_all(void);

#endif
