/* The parts of the report that describe one process. Times count from `start_at`. */
#ifndef TREEALLOC_COMMAND_TIME_DETAILS_H
#define TREEALLOC_COMMAND_TIME_DETAILS_H

#include "timer/record.h"

#include <jansson.h>

/* A new object with the keys under "Details" in docs/time-json.md, except `allocators`. */
json_t *ta_details(const struct ta_record *record, uint64_t start_at);

#endif
