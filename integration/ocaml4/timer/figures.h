/* Copies OCaml 4's counts and settings to the record, and works out from them the live data and the
 * evidence for the diagnoses: growth in spite of free space, and the pace that custom blocks set.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_FIGURES_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_FIGURES_H

#include <stdbool.h>

/* Brings the record's counts, settings and heap size up to date. */
void ta_figures_publish(void);

/* Notes whether the heap has grown or a cycle has ended since the last call. Call it in any hook
 * except during a compaction, when the free list's total, caml_fl_cur_wsz, is not valid. */
void ta_figures_notice_heap(bool after_minor);

/* Call as a major cycle begins to mark, and as a major slice begins. */
void ta_figures_cycle_starts(void);
void ta_figures_slice_starts(void);

/* Call in a forked child, so that its counts start from zero. */
void ta_figures_forget(void);

#endif
