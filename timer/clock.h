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
  uint64_t at, cpu_ns;
  const void *thread;
};

struct ta_instant ta_now(void);

/* The CPU time that one thread used between them; 0 if they were taken on different threads. */
uint64_t ta_cpu_between(struct ta_instant from, struct ta_instant to);

/* For a forked child, whose CPU clock starts again. */
void ta_clock_reset(void);

#endif
