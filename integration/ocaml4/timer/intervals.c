#include "integration/ocaml4/timer/intervals.h"

#include "integration/ocaml4/timer/internals.h"
#include "timer/culprits.h"
#include "timer/recorder.h"
#include "timer/tally.h"

static struct {
  enum ta_phase phase;
  bool is_explicit, continues_pause;
  struct ta_instant start;
  uint64_t allocated_words; /* when the program's interval started */
} interval = {.phase = TA_PROGRAM};

static uint64_t allocated_words(void) {
  return ta_minor_words() + ta_major_allocated_words();
}

uint64_t ta_interval_switch(enum ta_phase next, bool is_explicit) {
  const struct ta_instant now = ta_now();
  const uint64_t cpu_ns = ta_cpu_between(interval.start, now), wall_ns = now.at - interval.start.at;
  if (interval.phase == TA_PROGRAM) {
    interval.continues_pause &=
        wall_ns < TA_SAME_PAUSE_NS && interval.allocated_words == allocated_words();
  } else if (interval.start.at >= ta_record->head.start_at) {
    ta_tally_cpu(0, interval.phase, interval.is_explicit, cpu_ns);
    ta_culprits_charge(0, cpu_ns);
    ta_tally_event(0, interval.phase, interval.is_explicit, interval.start.at, wall_ns);
    ta_tally_pause(0, wall_ns, interval.continues_pause);
    interval.continues_pause = true;
  }
  if (next == TA_PROGRAM) {
    interval.allocated_words = allocated_words();
    ta_tally_alive(0, now);
  }
  interval.phase = next;
  interval.is_explicit = is_explicit;
  interval.start = now;
  ta_record->busy_at = next == TA_PROGRAM ? 0 : now.at;
  ta_record->busy_phase = next;
  return cpu_ns;
}

enum ta_phase ta_interval_phase(void) {
  return interval.phase;
}

uint64_t ta_interval_start_at(void) {
  return interval.start.at;
}

uint64_t ta_interval_cpu_so_far_ns(void) {
  return ta_cpu_between(interval.start, ta_now());
}

void ta_interval_was_explicit(enum ta_phase phase) {
  interval.phase = phase;
  interval.is_explicit = true;
}

void ta_interval_end_pause(void) {
  interval.continues_pause = false;
}

void ta_interval_skip(void) {
  interval.start = ta_now();
}
