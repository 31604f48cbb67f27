/* Cuts the run into intervals, each of the program or of one phase of the collector. Whatever
 * nests, a moment belongs to one interval alone. The runtime's lock guards the state. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERVALS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERVALS_H

#include "timer/record.h"

#define TA_PROGRAM TA_PHASES

/* Ends the current interval and starts one of `next`. Returns the CPU time of the one that has
 * ended.
 */
uint64_t ta_interval_switch(enum ta_phase next, bool is_explicit);

enum ta_phase ta_interval_phase(void);
uint64_t ta_interval_start_at(void);
uint64_t ta_interval_cpu_so_far_ns(void);

/* The current interval, which seemed to be the program's, is an explicit collection in `phase`. */
void ta_interval_was_explicit(enum ta_phase phase);

/* The interval so far was our own work. */
void ta_interval_skip(void);

/* The collector's next interval starts a new pause, however soon it comes. */
void ta_interval_end_pause(void);

#endif
