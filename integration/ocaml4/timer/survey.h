/* Walks the major heap block by block, and writes the sizes of its holes and its map to the record.
 *
 * A whole walk of a large heap would slow the program down. So walks have a budget, which grows
 * with the words that the program has allocated and the cycles that have run. A walk that runs out
 * of budget covers the start of each chunk, and estimates the rest from that. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_SURVEY_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_SURVEY_H

#include <stdint.h>

/* Looks for TA_WANTS_MAP in the command's folder. With it, walks get a large fixed budget. */
void ta_survey_start(const char *folder);

/* Call after the first major slice, and after each slice that ends a cycle; `at` is the time. Walks
 * the heap again if its size or its free space has changed much since the last walk, or if that
 * walk was partial and the budget now allows a whole one. */
void ta_survey_consider(uint64_t at);

/* Call at exit. Walks with all the remaining budget, unless the record has a whole walk from this
 * cycle, of a heap of about this size. */
void ta_survey_at_exit(uint64_t at);

/* Call in a forked child, whose budget starts afresh. */
void ta_survey_forget(void);

#endif
