/* Converts the collector's wall time to CPU time. The runtime's events have only wall time, but a
 * hook can read both clocks. A window is the time between two hooks of a domain. The difference of
 * the two clocks over it is how long the thread was off the CPU, and that is taken out. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_WINDOW_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_WINDOW_H

#include "timer/clock.h"
#include "timer/record.h"

/* A window has a part for each phase. It has further ones for the share of TA_MINOR that scans
 * stacks and other roots, and for the shares of TA_MARK and TA_SWEEP that deal with ephemerons. */
enum { TA_WINDOW_STACK = TA_PHASES, TA_WINDOW_WEAK_MARK, TA_WINDOW_WEAK_SWEEP, TA_WINDOW_PARTS };

/* The phase to which a part belongs. */
static inline enum ta_phase ta_window_phase(unsigned part) {
  static const uint8_t phases[] = {TA_MINOR, TA_MARK, TA_SWEEP};
  return part < TA_PHASES ? part : phases[part - TA_PHASES];
}

struct ta_window {
  uint64_t ns[TA_WINDOW_PARTS][2]; /* by whether the collection is explicit */
  uint64_t preempted_ns;
};

/* Counts as sweeping the time for which allocations have searched the tree for room: `minor_ns`
 * that the window has as a minor collection's, and `program_ns` that it has in no phase. */
void ta_window_add_search(struct ta_window *window, uint64_t minor_ns, uint64_t program_ns);

/* Takes out of `window`, which ran from `start_at` until `now`, the time for which this thread was
 * off the CPU. */
void ta_window_drop_time_away(struct ta_window *window, uint64_t start_at, struct ta_instant now);

/* Adds the window's times to the domain's figures in the record, and to its current cause. */
void ta_window_tally(const struct ta_window *window, unsigned domain);

#endif
