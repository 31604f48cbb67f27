/* Puts the blocks of a snapshot's groups and paths into words. */
#ifndef TREEALLOC_COMMAND_HEAP_SHAPES_H
#define TREEALLOC_COMMAND_HEAP_SHAPES_H

#include "command/heap/snapshot.h"

/* These give text from malloc. The first is what one block of a `group` line is, as in "closure of
 * Main.f". The second is the same for a `step` line, with its size and the way on from it. */
char *ta_shape_of_group(const json_t *snapshot, const json_t *line);
char *ta_shape_of_step(const json_t *snapshot, const json_t *line);

/* The name of the function at `address`, with its file and line if it is anonymous. */
char *ta_function_at(const json_t *snapshot, json_int_t address);

/* The function in which the fiber of such a line waits, or NULL if the block is no fiber. */
char *ta_fiber_waits_in(const json_t *snapshot, const json_t *line);

#endif
