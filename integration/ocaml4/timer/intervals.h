/* Cuts the run into consecutive intervals of time, and tallies each as it ends. An interval belongs
 * to the program or to one phase of the collector. Where phases nest, as a minor collection in a
 * slice does, the inner one interrupts the outer, so no time counts twice. Only the thread that
 * holds the runtime's lock may call these. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERVALS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERVALS_H

#include "timer/record.h"

/* The "phase" of an interval in which the program runs. */
#define TA_PROGRAM TA_PHASES

/* Ends the current interval and starts one of `next`. Returns the CPU time of the one that has
 * ended.
 */
uint64_t ta_interval_switch(enum ta_phase next, bool is_explicit);

/* These three describe the current interval. */
enum ta_phase ta_interval_phase(void);
uint64_t ta_interval_start_at(void);
uint64_t ta_interval_cpu_so_far_ns(void);

/* Relabels the current interval: it seemed to be the program's, but a hook has shown that it is an
 * explicit collection in `phase`. */
void ta_interval_was_explicit(enum ta_phase phase);

/* Restarts the current interval, so that the timer's own work up to now is left out of it. */
void ta_interval_skip(void);

/* The collector's next interval starts a new pause, however soon it comes. */
void ta_interval_end_pause(void);

#endif
