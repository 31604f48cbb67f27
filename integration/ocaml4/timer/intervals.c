#include "integration/ocaml4/timer/spans.h"

#include "integration/ocaml4/timer/view.h"
#include "integration/timer/recorder.h"
#include "integration/timer/tally.h"

static struct {
  enum ta_phase phase;
  bool is_explicit, continues_pause;
  struct ta_instant start;
  uint64_t allocated_words; /* when the program's span started */
} span = {.phase = TA_PROGRAM};

static uint64_t allocated_words(void) {
  return ta_minor_words() + ta_major_allocated_words();
}

uint64_t ta_span_switch(enum ta_phase next, bool is_explicit) {
  const struct ta_instant now = ta_now();
  const uint64_t cpu_ns = ta_cpu_between(span.start, now), wall_ns = now.at - span.start.at;
  if (span.phase == TA_PROGRAM) {
    span.continues_pause &= wall_ns < TA_SAME_PAUSE_NS && span.allocated_words == allocated_words();
  } else if (span.start.at >= ta_record->head.start_at) {
    ta_tally_cpu(0, span.phase, span.is_explicit, cpu_ns);
    ta_tally_event(0, span.phase, span.is_explicit, span.start.at, wall_ns);
    ta_tally_pause(0, wall_ns, span.continues_pause);
    span.continues_pause = true;
  }
  if (next == TA_PROGRAM) {
    span.allocated_words = allocated_words();
    ta_tally_alive(0, now);
  }
  span.phase = next;
  span.is_explicit = is_explicit;
  span.start = now;
  ta_record->busy_at = next == TA_PROGRAM ? 0 : now.at;
  ta_record->busy_phase = next;
  return cpu_ns;
}

enum ta_phase ta_span_phase(void) {
  return span.phase;
}

uint64_t ta_span_start_at(void) {
  return span.start.at;
}

uint64_t ta_span_cpu_so_far_ns(void) {
  return ta_cpu_between(span.start, ta_now());
}

void ta_span_was_explicit(enum ta_phase phase) {
  span.phase = phase;
  span.is_explicit = true;
}

void ta_span_end_pause(void) {
  span.continues_pause = false;
}

void ta_span_skip(void) {
  span.start = ta_now();
}
