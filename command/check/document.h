/* Gathers what the processes of a run have found, as the JSON that docs/ci.md describes. */
#ifndef TREEALLOC_COMMAND_CHECK_DOCUMENT_H
#define TREEALLOC_COMMAND_CHECK_DOCUMENT_H

#include <jansson.h>

/* The document of the run in `folder`: each distinct finding and warning once, and how many
 * programs were checked. */
json_t *ta_document_gather(const char *folder);

/* Adds `finding`, whose reference it takes, or counts it if the document has the same one. */
void ta_document_add_finding(json_t *document, json_t *finding);

/* Adds a warning, unless the document has it. */
void ta_document_warn(json_t *document, const char *warning);

/* Hands a document to the `treealloc check` above this one, whose folder is `outer`. */
void ta_document_hand_up(const json_t *document, const char *outer);

#endif
