/* The collector's time between two hooks of a domain. Events give wall time, and the report wants
 * CPU time; the hooks, which can read both clocks, are close enough to convert one to the other. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_WINDOW_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_WINDOW_H

#include "timer/clock.h"
#include "timer/record.h"

/* The part of TA_MINOR that scans stacks. */
enum { TA_WINDOW_STACK = TA_PHASES, TA_WINDOW_PARTS };

struct ta_window {
  uint64_t ns[TA_WINDOW_PARTS][2]; /* by whether the collection is explicit */
  uint64_t preempted_ns;
};

/* Takes out the time for which this thread was off the CPU. */
void ta_window_drop_time_away(struct ta_window *window, uint64_t start_at, struct ta_instant now);

void ta_window_tally(const struct ta_window *window, unsigned domain);

#endif
