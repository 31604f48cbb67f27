/* One finding, as the JSON object that docs/ci.md describes. */
#ifndef TREEALLOC_COMMAND_CHECK_FINDING_H
#define TREEALLOC_COMMAND_CHECK_FINDING_H

#include <jansson.h>

/* The finding in the file `name`, whose form checker/protocol.h gives. */
json_t *ta_finding_read(const char *folder, const char *name);

/* The latest finding of the process `pid`, which has had one. */
json_t *ta_finding_latest_of(const char *folder, long pid);

/* A finding that has only a kind and the text of its report. The caller may fill in more. */
json_t *ta_finding_new(const char *kind, const char *meaning, const char *cure, const char *report);

#endif
