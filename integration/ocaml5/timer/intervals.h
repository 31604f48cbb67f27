/* Turns a domain's runtime events into phases and pauses. Whatever nests, a moment belongs to the
 * innermost phase alone. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H

#include <stdbool.h>

/* In a hook of the domain: tallies all that has happened since the last. */
void ta_intervals_catch_up(unsigned domain);

/* Whether, as of that call, the domain is in the stop-the-world section that ends a major cycle. */
bool ta_intervals_is_cycle_ending(unsigned domain);

/* At exit: tallies what the domains did after their last hooks. */
void ta_intervals_finish(void);

/* Call when finalisers are about to run. The domain's next collection starts a new pause, however
 * soon it comes, and is no part of an explicit collection that has called them. */
void ta_intervals_end_pause(unsigned domain);

/* For a forked child. */
void ta_intervals_forget(void);

#endif
