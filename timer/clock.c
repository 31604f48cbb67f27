#include "timer/clock.h"

#include "timer/system.h"

/* The CPU clock costs a system call. A thread that lost the CPU has been away for longer than this,
 * so within it the wall clock serves for both. */
enum { SURELY_RUNNING_NS = 20000 };

TA_PER_THREAD struct ta_instant reading;

struct ta_instant ta_now(void) {
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC);
  if (at - reading.at < SURELY_RUNNING_NS)
    return (struct ta_instant){at, reading.cpu_ns + (at - reading.at), &reading};
  /* The call may give the CPU away as it returns. With the earlier wall time, the next reading sees
   * that. */
  reading = (struct ta_instant){at, ta_clock_ns(CLOCK_THREAD_CPUTIME_ID), &reading};
  return reading;
}

uint64_t ta_cpu_between(struct ta_instant from, struct ta_instant to) {
  if (from.thread != to.thread)
    return 0;
  return ta_least(ta_excess(to.cpu_ns, from.cpu_ns), to.at - from.at);
}

void ta_clock_reset(void) {
  reading.at = 0;
}
