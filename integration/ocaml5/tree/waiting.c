#include "integration/ocaml5/tree/waiting.h"

#include "alloc/clock.h"
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/waiting.h"

#include <errno.h>

/* The runtime's attempts to stop the world. See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_try_run_on_all_domains) treealloc_try_to_stop;
TA_SHARED __typeof__(caml_try_run_on_all_domains_with_spin_work) treealloc_try_minor;

int treealloc_try_to_stop(ta_stop_handler *handler, void *argument, ta_leader_setup *setup) {
  return ta_yield_unless(caml_try_run_on_all_domains(handler, argument, setup));
}

int treealloc_try_minor(int wait, ta_stop_handler *handler, void *argument, ta_leader_setup *setup,
                        ta_spin_work *work, void *work_argument) {
  return ta_yield_unless(caml_try_run_on_all_domains_with_spin_work(wait, handler, argument, setup,
                                                                    work, work_argument));
}

static bool is_held_up(uintnat work_words) {
  const caml_domain_state *const domain = Caml_state;
  if (caml_domain_alone() || !domain->sweeping_done || !domain->marking_done)
    return false;
  const intnat due_words = (intnat)((uintnat)domain->slice_target - work_words);
  return due_words > (intnat)(ta_depot_figures(&ta_world.depot).lent_slabs * TA_SLAB_WORDS / 2);
}

/* The shortest sleep takes about 50 microseconds. sched_yield would be quicker on an idle machine,
 * but on a busy one it gives a whole time slice to another process. */
static void nap(void) {
  const int saved_errno = errno;
  nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
  errno = saved_errno;
}

void ta_yield_to_laggards(uintnat work_words) {
  enum { NAP_EVERY_NS = 200000 };
  static _Thread_local struct {
    uint64_t since_ns; /* 0 while this thread is not held up */
    uintnat cycle;
  } wait;
  if (!is_held_up(work_words)) {
    wait.since_ns = 0;
    return;
  }
  const uint64_t now_ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  if (wait.since_ns != 0 && wait.cycle == caml_major_cycles_completed) {
    if (now_ns - wait.since_ns < NAP_EVERY_NS)
      return;
    nap();
  }
  wait.since_ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  wait.cycle = caml_major_cycles_completed;
}
