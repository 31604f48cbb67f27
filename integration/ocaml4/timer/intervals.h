/* Cuts the run into spans, each of the program or of one phase of the collector. Whatever nests, a
 * moment belongs to one span alone. The runtime's lock guards the state. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_SPANS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_SPANS_H

#include "integration/timer/record.h"

#define TA_PROGRAM TA_PHASES

/* Ends the current span and starts one of `next`. Returns the CPU time of the one that has ended.
 */
uint64_t ta_span_switch(enum ta_phase next, bool is_explicit);

enum ta_phase ta_span_phase(void);
uint64_t ta_span_start_at(void);
uint64_t ta_span_cpu_so_far_ns(void);

/* The current span, which seemed to be the program's, is an explicit collection in `phase`. */
void ta_span_was_explicit(enum ta_phase phase);

/* The span so far was our own work. */
void ta_span_skip(void);

/* The collector's next span starts a new pause, however soon it comes. */
void ta_span_end_pause(void);

#endif
