/* Instants in both wall time and CPU time. Phases are counted in CPU time, so that a busy machine
 * does not inflate them; pauses are counted in wall time, as the program suffers them. */
#ifndef TREEALLOC_TIMER_CLOCK_H
#define TREEALLOC_TIMER_CLOCK_H

#include <stdint.h>

/* Declares a thread-local variable that is safe to use in a hook. In a library that is opened with
 * dlopen, glibc's default model calls malloc at each thread's first use, and initial-exec does not.
 * musl's default never does, and musl refuses initial-exec in such a library. */
#ifdef __GLIBC__
#define TA_PER_THREAD static _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define TA_PER_THREAD static _Thread_local
#endif

struct ta_instant {
  uint64_t at;        /* nanoseconds of CLOCK_MONOTONIC */
  uint64_t cpu_ns;    /* the CPU time that the thread has used */
  const void *thread; /* tells one thread's instants from another's */
};

struct ta_instant ta_now(void);

/* The CPU time that a thread used between two instants; 0 if different threads took them. */
uint64_t ta_cpu_between(struct ta_instant from, struct ta_instant to);

/* Call in a forked child, whose CPU clock starts again from zero. */
void ta_clock_reset(void);

#endif
