/* What a checked run left in its folder. Each process may have three files there:
 *
 *   valgrind.PID  Valgrind's log, with each error between two marker lines
 *   seen.PID      the offset, in decimal, up to which the runtime has dealt with that log
 *   finding.PID   exists if the runtime has printed a report
 */
#ifndef TREEALLOC_INTEGRATION_COMMAND_CHECK_VERDICT_H
#define TREEALLOC_INTEGRATION_COMMAND_CHECK_VERDICT_H

#include "integration/command/launch/child.h"

#include <stdbool.h>

#define TA_ERROR_BEGIN "treealloc-begin"
#define TA_ERROR_END "treealloc-end"

/* Whether any process had a finding. Prints the errors that a process did not live to report. */
bool ta_verdict_has_finding(const char *folder);

/* Whether it was Valgrind that failed, and not the program under it. If so, prints why. */
bool ta_verdict_valgrind_failed(const char *folder, struct ta_child child);

#endif
