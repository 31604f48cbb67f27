/* What keeps the live data: a snapshot's roots, named as a person would name them. */
#ifndef TREEALLOC_COMMAND_HEAP_ROOTS_H
#define TREEALLOC_COMMAND_HEAP_ROOTS_H

#include "command/heap/snapshot.h"

/* The report's new list of `roots`. It needs ta_sites_weigh to have run, and gives each of the
 * snapshot's stacks the name of its `root`. */
json_t *ta_roots_list(json_t *snapshot);

#endif
