#include "integration/ocaml5/timer/calls.h"

#include "timer/culprits.h"

static const uint8_t call_of[] = {[EV_EXPLICIT_GC_STAT] = TA_BY_GC_STAT,
                                  [EV_EXPLICIT_GC_MINOR] = TA_BY_GC_MINOR,
                                  [EV_EXPLICIT_GC_MAJOR] = TA_BY_GC_MAJOR,
                                  [EV_EXPLICIT_GC_FULL_MAJOR] = TA_BY_GC_FULL_MAJOR,
                                  [EV_EXPLICIT_GC_COMPACT] = TA_BY_GC_COMPACT,
                                  [EV_EXPLICIT_GC_MAJOR_SLICE] = TA_BY_GC_MAJOR_SLICE};

void ta_calls_note_interval(struct ta_calls *calls, uint64_t interval, bool begins) {
  const enum ta_cause call = interval < sizeof call_of ? call_of[interval] : TA_BY_PROMOTION;
  if (call != TA_BY_PROMOTION) {
    /* Gc.stat does its work by calling Gc.full_major. */
    if (call == TA_BY_GC_FULL_MAJOR && calls->call == TA_BY_GC_STAT && !calls->is_interrupted)
      return;
    *calls = (struct ta_calls){.call = begins ? call : TA_BY_PROMOTION, .has_changed = true};
  } else if (!begins && (interval == EV_MINOR || interval == EV_MAJOR)) {
    calls->request = TA_BY_PROMOTION;
    calls->has_changed = true;
  } else if (begins && interval == EV_MAJOR) {
    ta_calls_interrupt(calls);
  } else if (begins && interval == EV_MAJOR_FINISH_CYCLE && ta_cause_forces_cycles(calls->call)) {
    calls->has_changed |= calls->is_interrupted;
    calls->is_interrupted = false;
  }
}

void ta_calls_interrupt(struct ta_calls *calls) {
  calls->has_changed |= !calls->is_interrupted;
  calls->is_interrupted = true;
}

void ta_calls_blame(struct ta_calls *calls, unsigned domain) {
  if (!calls->has_changed)
    return;
  calls->has_changed = false;
  const bool in_call = calls->call != TA_BY_PROMOTION && !calls->is_interrupted;
  ta_culprits_blame(domain, in_call ? calls->call : calls->request);
}
