/* The findings in SARIF 2.1.0, the format that GitHub's code scanning reads. */
#ifndef TREEALLOC_COMMAND_CHECK_SARIF_H
#define TREEALLOC_COMMAND_CHECK_SARIF_H

#include <jansson.h>
#include <stdio.h>

/* `document` is that of --json. */
void ta_sarif_print(FILE *stream, const json_t *document);

#endif
