/* Finds each large owner's largest group of like blocks, and a shortest path to that group. */
#ifndef TREEALLOC_TIMER_HEAP_PATHS_H
#define TREEALLOC_TIMER_HEAP_PATHS_H

#include "timer/heap/owners.h"

/* Writes a line for the group and one for each step of the path, for each of the owners `chosen`.
 */
void ta_paths_write(const struct ta_ownership *ownership, const uint32_t *chosen, size_t count);

#endif
