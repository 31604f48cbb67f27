/* Turns a domain's runtime events into phases and pauses. Whatever nests, a moment belongs to the
 * innermost phase alone. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERVALS_H

/* In a hook of the domain: tallies all that has happened since the last. */
void ta_intervals_catch_up(unsigned domain);

/* At exit: tallies what the domains did after their last hooks. */
void ta_intervals_finish(void);

/* The domain's next collection starts a new pause, however soon it comes. */
void ta_intervals_end_pause(unsigned domain);

/* For a forked child. */
void ta_intervals_forget(void);

#endif
