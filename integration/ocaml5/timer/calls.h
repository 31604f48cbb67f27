/* Works out from a domain's runtime events why its collector is at work: in which call of the Gc
 * module, or at whose request. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_CALLS_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_CALLS_H

#include "integration/ocaml5/timer/internals.h"
#include "timer/cause.h"

/* Starts all zero. */
struct ta_calls {
  enum ta_cause call;    /* the call of Gc that has begun and not ended */
  bool is_interrupted;   /* other work has come since, or an exception has ended it unlogged */
  enum ta_cause request; /* what has asked for the coming collection or slice */
  bool has_changed;
};

/* Whether the start or the end of this kind of interval matters here. */
static inline bool ta_calls_heeds(uint64_t interval) {
  return interval <= EV_MAJOR || interval == EV_EXPLICIT_GC_MAJOR_SLICE || interval == EV_MINOR ||
         interval == EV_MAJOR_FINISH_CYCLE;
}

/* Pass these each event, in order. `in_collector` says that it comes during the collector's work.
 */
void ta_calls_note_interval(struct ta_calls *calls, uint64_t interval, bool begins);

static inline void ta_calls_note_counter(struct ta_calls *calls, uint64_t counter,
                                         bool in_collector) {
  /* In a minor collection, the request is from a block that was made earlier, by other code. */
  if (counter == EV_C_FORCE_MINOR_MAKE_VECT ||
      (counter == EV_C_REQUEST_MAJOR_ADJUST_GC_SPEED && !in_collector)) {
    calls->request = counter == EV_C_FORCE_MINOR_MAKE_VECT ? TA_BY_ARRAY_MAKE : TA_BY_CUSTOM_BLOCKS;
    calls->has_changed = true;
  }
}

/* Call when finalisers are about to run. */
void ta_calls_interrupt(struct ta_calls *calls);

/* Call in a hook of the domain, once its events have been noted. Sets its current cause. */
void ta_calls_blame(struct ta_calls *calls, unsigned domain);

#endif
