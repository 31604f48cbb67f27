/* Runs a program under `treealloc heap`, and reports the moment when most was live. */
#ifndef TREEALLOC_COMMAND_HEAP_WATCH_H
#define TREEALLOC_COMMAND_HEAP_WATCH_H

#include "command/launch/program.h"

#include <jansson.h>

/* Of several OCaml processes, the new report describes the one that had most. */
json_t *ta_heap_watch(const struct ta_program *program, char *const *words, struct ta_child *child);

#endif
