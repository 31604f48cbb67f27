/* Copies the runtime's counts and settings to the record. All of it is for the calling domain. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H

#include <stdint.h>

void ta_figures_publish(void);

/* Before any sweeping: if a cycle has ended, works out the live data and the free space. */
void ta_figures_notice_cycle(void);

/* Call in the minor collection with which a major cycle ends. Counts the cycle a moment before the
 * runtime does, because from 5.5 no hook follows, and the process may be killed before the next. */
void ta_figures_cycle_ends(void);

/* Call as a cycle marks its roots, after ta_figures_publish. */
void ta_figures_marking_starts(void);

/* The depth of the domain's OCaml stack: that of the running fiber and of its parents. */
uint64_t ta_figures_stack_bytes(void);

/* For a forked child, which counts from now. */
void ta_figures_forget(void);

#endif
