/* Walks the major heap for its holes and its map. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_SURVEY_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_SURVEY_H

#include <stdint.h>

/* Finds out from the command's folder whether the user wants the map. */
void ta_survey_start(const char *folder);

/* At the end of a slice that ends a cycle, or of the first one. Walks as much as the work that the
 * program has done so far pays for, if that promises a better picture than the record has. */
void ta_survey_consider(uint64_t at);

/* Spends what is left, unless the record has a whole walk that still holds. */
void ta_survey_at_exit(uint64_t at);

/* For a forked child. */
void ta_survey_forget(void);

#endif
