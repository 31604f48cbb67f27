/* Records what causes the collector's work, and which function is behind it.
 *
 * Each domain has a current cause, which is TA_BY_PROMOTION unless the adapter has seen another.
 * The time and the collections that follow count for that cause, and for the place in the program
 * at which it was set. A domain calls these for itself, from a hook. */
#ifndef TREEALLOC_TIMER_CULPRITS_H
#define TREEALLOC_TIMER_CULPRITS_H

#include "timer/record.h"

/* Makes `cause` the domain's current one, on behalf of the code that is now calling the runtime. */
void ta_culprits_blame(unsigned domain, enum ta_cause cause);
enum ta_cause ta_culprits_cause(unsigned domain);

/* These count CPU time of the collector, and a minor collection, for the current cause. */
void ta_culprits_charge(unsigned domain, uint64_t cpu_ns);
void ta_culprits_count_minor(unsigned domain);

/* Notes which function has made the stack deep. It walks the whole stack, so call it seldom. */
void ta_culprits_note_recursion(void);

/* Call once as each major cycle ends. A cycle that no domain has asked for is put down to whatever
 * set most of its pace. */
void ta_culprits_count_cycle(void);

/* Call in a forked child. */
void ta_culprits_forget(void);

#endif
