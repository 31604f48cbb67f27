/* Watches the records in the scratch folder while the user's program runs. When a process ends, its
 * record is added to the summary and deleted, so neither memory nor disk grows with the number of
 * processes. */
#ifndef TREEALLOC_COMMAND_TIME_COLLECTOR_H
#define TREEALLOC_COMMAND_TIME_COLLECTOR_H

#include "command/time/summary.h"

/* Starts a thread, which alone touches `summary` until ta_collector_stop. */
void ta_collector_start(const char *folder, struct ta_summary *summary);

/* Stops the thread, and adds the remaining records, even those of processes that still run. */
void ta_collector_stop(void);

#endif
