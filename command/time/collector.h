/* Follows the records in a folder while the user's program runs. Each one whose process has ended
 * is handed over and deleted, so neither memory nor disk grows with the number of processes. */
#ifndef TREEALLOC_COMMAND_TIME_COLLECTOR_H
#define TREEALLOC_COMMAND_TIME_COLLECTOR_H

#include "command/time/summary.h"

/* Starts a thread, which alone touches `summary` until ta_collector_stop. */
void ta_collector_start(const char *folder, struct ta_summary *summary);

/* Hands over all the records that are left, those of running processes too. */
void ta_collector_stop(void);

#endif
