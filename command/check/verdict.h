/* What a checked run left in its folder, whose files checker/protocol.h lists. */
#ifndef TREEALLOC_COMMAND_CHECK_VERDICT_H
#define TREEALLOC_COMMAND_CHECK_VERDICT_H

#include "checker/protocol.h"
#include "command/launch/child.h"

#include <stdbool.h>

/* Whether any process had a finding. Prints the errors that a process did not live to report. */
bool ta_verdict_has_finding(const char *folder);

/* Ends the command if the folder takes no more files or, with `for_logs`, no more bytes. A process
 * may then have had a finding that left no trace there. */
void ta_verdict_require_room(const char *folder, bool for_logs);

/* Whether some process with the checker ran outside Valgrind. */
bool ta_verdict_lacked_valgrind(const char *folder);

/* Whether it was Valgrind that failed, and not the program under it. If so, prints why. */
bool ta_verdict_valgrind_failed(const char *folder, struct ta_child child);

#endif
