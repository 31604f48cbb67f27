/* Runs a program once under the timer. */
#ifndef TREEALLOC_COMMAND_TIME_MEASURE_H
#define TREEALLOC_COMMAND_TIME_MEASURE_H

#include "command/launch/child.h"
#include "command/launch/program.h"

#include <jansson.h>

/* How much a report holds. Each level adds to the one before it, and costs more to measure. */
enum ta_extent { TA_FIGURES_ONLY, TA_WITH_TIMELINES, TA_WITH_WHOLE_MAP };

/* Returns the report of docs/time-json.md, and prints nothing. The program gets our streams and
 * environment. This makes and removes the scratch folder, and sets `child` as ta_child_run does. */
json_t *ta_measure(const struct ta_program *program, char *const *words, enum ta_extent extent,
                   struct ta_child *child);

#endif
