/* The parts of the screen report that name functions to blame. */
#ifndef TREEALLOC_COMMAND_REPORT_CAUSES_H
#define TREEALLOC_COMMAND_REPORT_CAUSES_H

#include <jansson.h>
#include <stdio.h>

/* What started the major cycles and the early minor collections: at most `most` rows, or nothing.
 */
void ta_print_causes(FILE *stream, const json_t *report, size_t most);

/* The memory from malloc, unless it is too little to matter. */
void ta_print_outside(FILE *stream, const json_t *report);

/* A diagnosis's culprit, or nothing if it has none. */
void ta_print_culprit(FILE *stream, const json_t *culprit);

#endif
