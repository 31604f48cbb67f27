/* Adds the collector's work to the record. Domains may call these at the same time, each for
 * itself. */
#ifndef TREEALLOC_TIMER_TALLY_H
#define TREEALLOC_TIMER_TALLY_H

#include "timer/clock.h"
#include "timer/record.h"

/* Two pieces of the collector's work that are closer together than this count as one pause, unless
 * the program is known to have run between them. */
enum { TA_SAME_PAUSE_NS = 10000 };

/* Notes that the domain, and the calling thread, ran until `now`. */
void ta_tally_alive(unsigned domain, struct ta_instant now);

/* Adds CPU time to a phase. `is_explicit` says that it was in Gc.major, full_major or compact. */
void ta_tally_cpu(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t cpu_ns);

/* Adds a piece of work to the timeline: it began at `at`, and took `ns` of wall time. */
void ta_tally_event(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t at,
                    uint64_t ns);

/* Counts a pause of `ns` of wall time, or, if it `continues` the domain's latest, lengthens that.
 */
void ta_tally_pause(unsigned domain, uint64_t ns, bool continues);

/* Counts a minor collection, which found the domain's stack so deep. */
void ta_tally_minor(unsigned domain, uint64_t stack_bytes);

/* Call from the hooks round a run of Gc.finalise's functions. The runtime skips the end hook if one
 * of them raises, so time is counted only when that hook comes. Collections that the finalisers
 * cause count in their own phases, not here. */
void ta_tally_finalisers_begin(void);
void ta_tally_finalisers_end(unsigned domain);

#endif
