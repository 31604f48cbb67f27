/* Questions about a report of `treealloc time` that the screen, the rules and `tune` all ask. */
#ifndef TREEALLOC_COMMAND_REPORT_QUERY_H
#define TREEALLOC_COMMAND_REPORT_QUERY_H

#include <jansson.h>

/* The free space in those of the report's `holes` whose size is in that range. */
double ta_bytes_in_holes(const json_t *holes, double from_bytes, double to_bytes);

/* The row of a program's `causes` with this name; and the first of the `culprits` of such a row, or
 * of `outside`. NULL if there is none. */
const json_t *ta_cause_row(const json_t *program, const char *cause);
const json_t *ta_first_culprit(const json_t *row);

/* The reason why a report has no program in it. The text lasts as long as the report. */
const char *ta_why_nothing_was_measured(const json_t *report);

#endif
