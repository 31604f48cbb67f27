#include "timer/clock.h"

#include "timer/system.h"

/* Reading the CPU clock is a system call, and reading the wall clock is not. A thread that loses
 * the CPU stays away for longer than this. So if the CPU clock was read more recently, the thread
 * has been running since, and the wall clock tells its CPU time too. */
enum { SURELY_RUNNING_NS = 20000 };

/* This thread's last true reading of the CPU clock. Its address identifies the thread. */
TA_PER_THREAD struct ta_instant reading;

struct ta_instant ta_now(void) {
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC);
  if (at - reading.at < SURELY_RUNNING_NS)
    return (struct ta_instant){at, reading.cpu_ns + (at - reading.at), &reading};
  /* The kernel may preempt the thread as the system call returns. `at` is from before the call, so
   * the next reading sees that gap and asks the kernel again. */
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
