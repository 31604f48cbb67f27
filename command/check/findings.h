/* Gathers what the processes of a run have found, as the JSON that docs/ci.md describes. */
#ifndef TREEALLOC_COMMAND_CHECK_FINDINGS_H
#define TREEALLOC_COMMAND_CHECK_FINDINGS_H

#include <jansson.h>

/* The document of the run in `folder`: each distinct finding and warning once, and how many
 * programs were checked. */
json_t *ta_findings_gather(const char *folder);

/* The latest finding of the process `pid`, which has had one. */
json_t *ta_findings_latest_of(const char *folder, long pid);

/* A finding that has only a kind and the text of its report. The caller may fill in more. */
json_t *ta_finding_new(const char *kind, const char *meaning, const char *cure, const char *report);

/* Adds `finding`, whose reference it takes, or counts it if the document has the same one. */
void ta_findings_add(json_t *document, json_t *finding);

/* Adds a warning, unless the document has it. */
void ta_findings_warn(json_t *document, const char *warning);

/* Hands a document to the `treealloc check` above this one, whose folder is `outer`. */
void ta_findings_hand_up(const json_t *document, const char *outer);

#endif
