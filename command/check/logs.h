/* Valgrind's logs, as the processes of a run have left them. */
#ifndef TREEALLOC_COMMAND_CHECK_LOGS_H
#define TREEALLOC_COMMAND_CHECK_LOGS_H

#include <jansson.h>
#include <stdbool.h>

/* Adds to the document each error that its process did not live to report. `has_host` says that
 * Valgrind also ran processes that may not hold the checker, whose errors are none of ours. */
void ta_logs_add_errors(json_t *document, const char *folder, bool has_host);

/* Whether Valgrind gave up on some process. If so, prints what it said. */
bool ta_logs_show_failure(const char *folder);

/* Whether some program was handed to Valgrind, and ended before Valgrind had opened its log. */
bool ta_logs_are_missing(const char *folder);

#endif
