/* Runs a program once under the timer. */
#ifndef TREEALLOC_INTEGRATION_COMMAND_TIME_MEASURE_H
#define TREEALLOC_INTEGRATION_COMMAND_TIME_MEASURE_H

#include "integration/command/launch/child.h"
#include "integration/command/launch/program.h"

#include <jansson.h>

/* Returns the report of docs/time-json.md, and prints nothing. The program gets our streams and
 * environment. This makes and removes the scratch folder, and sets `child` as ta_child_run does. */
json_t *ta_measure(const struct ta_program *program, char *const *words, bool wants_timelines,
                   struct ta_child *child);

/* Has later runs spend more on walking the heap, for the page's map. */
void ta_measure_want_map(void);

#endif
