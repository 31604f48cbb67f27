/* Hands OCaml 4's chunks to the walk of timer/walk.h. `at` is the time. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_CHUNKS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_CHUNKS_H

#include <stdint.h>

/* Call after the first major slice, and after each slice that ends a cycle. */
void ta_chunks_survey_if_due(uint64_t at);

void ta_chunks_survey_at_exit(uint64_t at);

#endif
