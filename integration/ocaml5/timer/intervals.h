/* Turns a domain's runtime events into time in each phase, pauses, and events for the timeline. The
 * runtime logs the start and the end of intervals, which nest. Each moment is counted once, for the
 * innermost interval that we know. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H

#include <stdbool.h>

/* Call in a hook, on the domain's own thread. Tallies the events since the last call, and sets
 * the domain's cause in timer/culprits.h from them. */
void ta_intervals_catch_up(unsigned domain);

/* Call after it, in the hooks at each end of a major slice. A domain that waits for the others
 * fills the time with small slices, of which the runtime logs nothing, so these time them. The
 * first returns whether the slice is such a one. */
bool ta_intervals_slice_begins(unsigned domain);
void ta_intervals_slice_ends(unsigned domain);

/* Whether, as of that call, the domain is in the stop-the-world section that ends a major cycle. */
bool ta_intervals_is_cycle_ending(unsigned domain);

/* Call after work of the timer's own, in the hook that last called ta_intervals_catch_up. The time
 * since that call counts in no phase and no pause. */
void ta_intervals_skip(unsigned domain);

/* Call before and after an allocation on the tree sweeps in search of room. That time counts as
 * sweeping, and not as the minor collection's or the program's. */
void ta_intervals_note_search(unsigned domain, bool in_minor, bool begins);

/* Call at exit. Tallies the events that each domain has logged since its last hook. */
void ta_intervals_finish(void);

/* Call when finalisers are about to run. The domain's next collection starts a new pause, however
 * soon it comes, and is no part of an explicit collection that has called them. */
void ta_intervals_end_pause(unsigned domain);

/* Call in a forked child, whose ring starts empty. */
void ta_intervals_forget(void);

#endif
