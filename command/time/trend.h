/* How one process's memory has changed over its run, in the few figures that the diagnoses need. */
#ifndef TREEALLOC_COMMAND_TIME_TREND_H
#define TREEALLOC_COMMAND_TIME_TREND_H

#include "command/time/process.h"

#include <jansson.h>

/* The report's `trend`. Call it after ta_process_read. */
json_t *ta_trend(const struct ta_process *process, const struct ta_record *record);

#endif
