/* Times the minor collections and the major slices of every domain. The clock is the thread's CPU
 * time, so that being descheduled is not taken for a pause. The workloads set no hooks of their
 * own, so there are none to call in turn. */
#include <caml/misc.h>
#include <caml/mlvalues.h>

#include <inttypes.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

value pause_probe_start(value unit);
value pause_probe_print(value unit);

enum { NS_PER_S = 1000000000 };
enum kind { MINOR, SLICE, KINDS };

/* A slice that stops the world can run a minor collection, and a domain that waits at a barrier
 * runs small slices. The program is stopped for the whole of the outermost, so only that counts. */
static _Thread_local int depth;
static _Thread_local int64_t began_ns;
static _Atomic int64_t longest_ns[KINDS];

static int64_t thread_cpu_ns(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) {
    caml_fatal_error("pause probe: cannot read the thread's CPU clock");
  }
  return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void begin_pause(void) {
  if (depth++ == 0) {
    began_ns = thread_cpu_ns();
  }
}

static void end_pause(enum kind kind) {
  if (--depth > 0) {
    return;
  }
  const int64_t elapsed_ns = thread_cpu_ns() - began_ns;
  int64_t known_ns = atomic_load(&longest_ns[kind]);
  while (elapsed_ns > known_ns &&
         !atomic_compare_exchange_weak(&longest_ns[kind], &known_ns, elapsed_ns)) {
  }
}

static void end_minor(void) {
  end_pause(MINOR);
}

static void end_slice(void) {
  end_pause(SLICE);
}

value pause_probe_start(value unit) {
  caml_minor_gc_begin_hook = begin_pause;
  caml_minor_gc_end_hook = end_minor;
  caml_major_slice_begin_hook = begin_pause;
  caml_major_slice_end_hook = end_slice;
  return unit;
}

value pause_probe_print(value unit) {
  (void)fprintf(stderr, "longest_minor_ns=%" PRId64 " longest_slice_ns=%" PRId64 "\n",
                atomic_load(&longest_ns[MINOR]), atomic_load(&longest_ns[SLICE]));
  return unit;
}
