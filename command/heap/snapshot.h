/* A snapshot's file, as timer/heap/ writes it. */
#ifndef TREEALLOC_COMMAND_HEAP_SNAPSHOT_H
#define TREEALLOC_COMMAND_HEAP_SNAPSHOT_H

#include "command/heap/sums.h"

/* An object with an array for each kind of line, in which each line is an object. NULL if there is
 * no such file. */
json_t *ta_snapshot_read(const char *prefix, const char *suffix);

/* The lines of one kind, or NULL if there are none. */
json_t *ta_snapshot_lines(const json_t *snapshot, const char *kind);

/* The line that describes the process and has its totals. */
json_t *ta_snapshot_process(const json_t *snapshot);

#endif
