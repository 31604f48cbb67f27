#include "integration/ocaml5/tree/waiting.h"

#include "alloc/bounds.h"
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

enum { SPINS_PER_YIELD = 32, FIRST_NAP_AFTER_NS = 200000, WAKING_PER_NAP = 4 };

static _Thread_local struct wait {
  uintnat cycle;
  unsigned spins;     /* idle slices in a row, of a forced cycle */
  uint64_t nap_at_ns; /* 0 unless much work is overdue */
} waiting;

static bool is_overdue(uintnat work_words) {
  const intnat due_words = (intnat)((uintnat)Caml_state->slice_target - work_words);
  return due_words > (intnat)(ta_depot_figures(&ta_world.depot).lent_slabs * TA_SLAB_WORDS / 2);
}

/* The shortest sleep lasts for the thread's timer slack, which is 50 microseconds by default but
 * may be far more. So the thread then stays awake in proportion, even into the next cycle.
 * sched_yield would be quicker on an idle machine, but on a busy one it gives another process a
 * whole time slice, which this domain could use. */
static void nap_now_and_then(void) {
  static _Thread_local uint64_t awake_until_ns;
  const uint64_t now_ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  if (waiting.nap_at_ns == 0)
    waiting.nap_at_ns = now_ns + FIRST_NAP_AFTER_NS;
  if (now_ns < ta_larger(waiting.nap_at_ns, awake_until_ns))
    return;
  const int saved_errno = errno;
  nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
  errno = saved_errno;
  const uint64_t woken_ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  awake_until_ns = woken_ns + WAKING_PER_NAP * (woken_ns - now_ns);
}

void ta_yield_to_laggards(uintnat work_words) {
  if (caml_domain_alone())
    return;
  const bool is_idle = Caml_state->sweeping_done && Caml_state->marking_done;
  if (!is_idle || waiting.cycle != caml_major_cycles_completed) {
    waiting = (struct wait){.cycle = caml_major_cycles_completed};
    if (!is_idle)
      return;
  }
  if (Caml_state->slice_budget > 0) {
    if (++waiting.spins % SPINS_PER_YIELD == 0)
      sched_yield();
    return;
  }
  waiting.spins = 0;
  if (is_overdue(work_words))
    nap_now_and_then();
  else
    waiting.nap_at_ns = 0;
}
