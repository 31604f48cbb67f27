/* Copies the runtime's counts and settings to the record, and derives evidence from them. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_FIGURES_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_FIGURES_H

#include <stdbool.h>

void ta_figures_publish(void);

/* At any hook but that of a compaction, when the free list's total is not valid. */
void ta_figures_notice_heap(bool after_minor);

void ta_figures_cycle_starts(void);
void ta_figures_slice_starts(void);

/* For a forked child, which counts from now. */
void ta_figures_forget(void);

#endif
