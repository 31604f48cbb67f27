/* `treealloc heap --pid`: asks a running process for a snapshot. */
#ifndef TREEALLOC_COMMAND_HEAP_REQUEST_H
#define TREEALLOC_COMMAND_HEAP_REQUEST_H

#include "command/heap/running.h"

/* The new report, with what has grown since the last request. Ends the command if it gets none. */
json_t *ta_heap_request(struct ta_running process);

#endif
