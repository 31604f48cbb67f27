/* Copies OCaml 5's counts and settings to the record, and works out the live data and the free
 * space. Call each function in a hook of a domain: it works for that domain. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_FIGURES_H

#include <stdint.h>

/* Brings the domain's counts up to date. The main domain also does those of the whole process. */
void ta_figures_publish(void);

/* If a major cycle has ended since the last call, works out the live data, and the pools' free
 * space. Call it at the start of each minor collection and slice, before sweeping changes the
 * heap's figures.
 */
void ta_figures_notice_cycle(void);

/* Call in the minor collection with which a major cycle ends. Counts the cycle a moment before the
 * runtime does, because from 5.5 no hook follows, and the process may be killed before the next. */
void ta_figures_cycle_ends(void);

/* Call as a cycle marks its roots, after ta_figures_publish. */
void ta_figures_marking_starts(void);

/* The size of all domains' heaps, and their free space, each as of its latest collection. */
uint64_t ta_figures_heap_words(void);
uint64_t ta_figures_free_words(void);

/* The depth of the domain's OCaml stack: that of the running fiber and of its parents. */
uint64_t ta_figures_stack_bytes(void);

/* Call in a forked child, so that its counts start from zero. */
void ta_figures_forget(void);

#endif
