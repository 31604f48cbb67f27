/* Times major slices by thread CPU time, so that being descheduled is not taken for a pause. */
#define CAML_INTERNALS
#include <caml/major_gc.h>
#include <caml/misc.h>
#include <caml/mlvalues.h>

#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

value slice_probe_start(value unit);
value slice_probe_print(value unit);

enum { NS_PER_S = 1000000000 };

/* Hooks that were set before ours still run, and their time counts as the slice's. */
static caml_timing_hook earlier_begin_hook;
static caml_timing_hook earlier_end_hook;

static int began_in_phase;
static int64_t began_ns;
static int64_t longest_mark_ns;
static int64_t longest_sweep_ns;
static int64_t longest_any_ns;

static int64_t thread_cpu_ns(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) {
    caml_fatal_error("slice probe: cannot read the thread's CPU clock");
  }
  return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void begin_slice(void) {
  began_in_phase = caml_gc_phase;
  began_ns = thread_cpu_ns();
  if (earlier_begin_hook != NULL) {
    earlier_begin_hook();
  }
}

static void end_slice(void) {
  if (earlier_end_hook != NULL) {
    earlier_end_hook();
  }
  const int64_t elapsed_ns = thread_cpu_ns() - began_ns;
  if (elapsed_ns > longest_any_ns) {
    longest_any_ns = elapsed_ns;
  }
  if (began_in_phase == Phase_mark && elapsed_ns > longest_mark_ns) {
    longest_mark_ns = elapsed_ns;
  }
  if (began_in_phase == Phase_sweep && elapsed_ns > longest_sweep_ns) {
    longest_sweep_ns = elapsed_ns;
  }
}

value slice_probe_start(value unit) {
  earlier_begin_hook = caml_major_slice_begin_hook;
  earlier_end_hook = caml_major_slice_end_hook;
  caml_major_slice_begin_hook = begin_slice;
  caml_major_slice_end_hook = end_slice;
  return unit;
}

value slice_probe_print(value unit) {
  (void)fprintf(stderr,
                "longest_mark_ns=%" PRId64 " longest_sweep_ns=%" PRId64 " longest_any_ns=%" PRId64
                "\n",
                longest_mark_ns, longest_sweep_ns, longest_any_ns);
  return unit;
}
