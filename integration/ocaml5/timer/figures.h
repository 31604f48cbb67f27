/* Copies the runtime's counts and settings to the record. All of it is for the calling domain. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H

#include <stdint.h>

void ta_figures_publish(void);

/* Before any sweeping: if a cycle has ended, works out the live data and the free space. */
void ta_figures_notice_cycle(void);

uint64_t ta_figures_stack_bytes(void);

/* For a forked child, which counts from now. */
void ta_figures_forget(void);

#endif
