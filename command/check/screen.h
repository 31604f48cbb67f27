/* The findings as text, for the terminal and for --log. */
#ifndef TREEALLOC_COMMAND_CHECK_SCREEN_H
#define TREEALLOC_COMMAND_CHECK_SCREEN_H

#include <jansson.h>
#include <stdio.h>

void ta_screen_print_finding(FILE *stream, const json_t *finding);

/* The warnings, and then the findings. It prints nothing if there are none. */
void ta_screen_print_findings(FILE *stream, const json_t *document);

#endif
