/* Adds the collector's work to the record. Domains may call these at the same time, each for
 * itself. */
#ifndef TREEALLOC_TIMER_TALLY_H
#define TREEALLOC_TIMER_TALLY_H

#include "timer/clock.h"
#include "timer/record.h"

/* The runtime goes from one piece of work to the next within this, if the program does not run. */
enum { TA_SAME_PAUSE_NS = 10000 };

/* Notes that the domain, and the calling thread, ran until `now`. */
void ta_tally_alive(unsigned domain, struct ta_instant now);

void ta_tally_cpu(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t cpu_ns);

/* For the trace. */
void ta_tally_event(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t at,
                    uint64_t ns);

/* Starts a pause, or lengthens the domain's latest. */
void ta_tally_pause(unsigned domain, uint64_t ns, bool continues);

void ta_tally_minor(unsigned domain, uint64_t stack_bytes);

/* For the finalisers' hooks. The end hook is skipped when a finaliser raises, so time counts only
 * once it has come. The collections that they cause are left out. */
void ta_tally_finalisers_begin(void);
void ta_tally_finalisers_end(unsigned domain);

#endif
