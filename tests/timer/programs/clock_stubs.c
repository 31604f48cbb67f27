/* A clock that the scenes can put forward, so that tests of where time is counted do not depend on
 * the machine's speed or load.
 *
 * The executable's own clock_gettime takes the place of libc's, for the runtime and for the timer.
 * A scene puts it forward by steps that are longer than a test may take, in the program or in the
 * middle of the collector's work. The report must then have each step in the right place. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CAML_INTERNALS
#include <caml/custom.h>
#include <caml/mlvalues.h>
#include <caml/roots.h>
#include <caml/version.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <time.h>

enum { NS_PER_S = 1000000000, READINGS_PER_PREEMPTION = 7 };

static atomic_long wall_ns, process_cpu_ns;
static _Thread_local long thread_cpu_ns;
static long preemption_ns, before_roots_ns, after_roots_ns, away_in_roots_ns;

static void work(long ns) {
  wall_ns += ns;
  process_cpu_ns += ns;
  thread_cpu_ns += ns;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *time) {
  static int (*real)(clockid_t, struct timespec *);
  static atomic_long readings;
  if (real == NULL)
    real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
  if (real(clock, time) != 0)
    return -1;
  const long ns = time->tv_nsec + (clock == CLOCK_THREAD_CPUTIME_ID    ? thread_cpu_ns
                                   : clock == CLOCK_PROCESS_CPUTIME_ID ? process_cpu_ns
                                                                       : wall_ns);
  *time = (struct timespec){time->tv_sec + ns / NS_PER_S, ns % NS_PER_S};
  if (clock == CLOCK_THREAD_CPUTIME_ID && ++readings % READINGS_PER_PREEMPTION == 0)
    wall_ns += preemption_ns;
  return 0;
}

/* Puts the wall clock and the CPU clocks forward, as if the caller had computed for so long. */
value work_for(value seconds) {
  work(Long_val(seconds) * NS_PER_S);
  return Val_unit;
}

/* The seconds by which the CPU clocks have been put forward so far. */
value worked(value unit) {
  (void)unit;
  return Val_long(process_cpu_ns / NS_PER_S);
}

/* From now on the thread sometimes loses the CPU as it returns from reading its CPU clock. That is
 * where a busy Linux likes to take it away. */
value preempt_at_clock(value seconds) {
  preemption_ns = Long_val(seconds) * NS_PER_S;
  return Val_unit;
}

#if OCAML_VERSION_MAJOR == 4
#define PARAMETERS scanning_action action
#define ARGUMENTS action
#else
#define PARAMETERS                                                                                 \
  scanning_action action, scanning_action_flags flags, void *data, caml_domain_state *domain
#define ARGUMENTS action, flags, data, domain
#endif

static void (*previous_hook)(PARAMETERS);

static void on_roots(PARAMETERS) {
  work(before_roots_ns);
  wall_ns += away_in_roots_ns;
  if (previous_hook != NULL)
    previous_hook(ARGUMENTS);
  work(after_roots_ns);
}

/* Makes each scan of the roots slow, in minor collections, marking and compaction: it works for so
 * long before the timer's hook and after it, and is off the CPU for so long. */
value slow_roots(value before, value after, value away) {
  before_roots_ns = Long_val(before) * NS_PER_S;
  after_roots_ns = Long_val(after) * NS_PER_S;
  away_in_roots_ns = Long_val(away) * NS_PER_S;
  if (caml_scan_roots_hook != on_roots) {
    previous_hook = caml_scan_roots_hook;
    caml_scan_roots_hook = on_roots;
  }
  return Val_unit;
}

static void finalise_slowly(value block) {
  work(*(const long *)Data_custom_val(block));
}

/* A block that takes so long to free: in a minor collection if it dies young, else in a sweep. */
value slow_block(value seconds) {
  static struct custom_operations operations = {.identifier = "slow", .finalize = finalise_slowly};
  const value block = caml_alloc_custom(&operations, sizeof(long), 0, 1);
  *(long *)Data_custom_val(block) = Long_val(seconds) * NS_PER_S;
  return block;
}

#if OCAML_VERSION_MAJOR == 4
#include <caml/freelist.h>

static header_t *(*real_allocate)(mlsize_t wosize);

static header_t *allocate_slowly(mlsize_t wosize) {
  work(NS_PER_S / 100);
  return real_allocate(wosize);
}
#endif

/* Makes each search of OCaml 4's free list take 10 ms. Call it before the first collection, after
 * which the timer has its own function in that place. */
value slow_free_list(value unit) {
#if OCAML_VERSION_MAJOR == 4
  real_allocate = caml_fl_p_allocate;
  caml_fl_p_allocate = allocate_slowly;
#endif
  return unit;
}

#if OCAML_VERSION_MAJOR == 5
#include <caml/major_gc.h>

static caml_timing_hook previous_minor_end, previous_slice_begin;
static long unlogged_ns;
static int is_unlogged;

static void after_minor(void) {
  previous_minor_end();
  is_unlogged = 1;
  caml_opportunistic_major_collection_slice(1);
  is_unlogged = 0;
}

static void before_slice(void) {
  previous_slice_begin();
  if (is_unlogged && Caml_state->sweeping_done)
    work(unlogged_ns);
}
#endif

/* Ends each minor collection of OCaml 5 as a domain does that waits for others: with a slice that
 * the runtime does not log. One that marks takes so long. The timer's hooks must be there. */
value slow_unlogged_marking(value seconds) {
#if OCAML_VERSION_MAJOR == 5
  unlogged_ns = Long_val(seconds) * NS_PER_S;
  previous_minor_end = atomic_exchange(&caml_minor_gc_end_hook, after_minor);
  previous_slice_begin = atomic_exchange(&caml_major_slice_begin_hook, before_slice);
#endif
  return seconds;
}
