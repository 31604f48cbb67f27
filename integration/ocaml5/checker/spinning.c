#include "integration/ocaml5/checker/spinning.h"

#include "integration/ocaml5/releases/differences.h"

#include <sched.h>

typedef void stop_handler(caml_domain_state *, void *, int, caml_domain_state **);

static int yield_unless(int stopped) {
  if (stopped == 0)
    sched_yield();
  return stopped;
}

int treealloc_checker_try_to_stop(stop_handler *handler, void *argument, ta_leader_setup *setup) {
  return yield_unless(caml_try_run_on_all_domains(handler, argument, setup));
}

int treealloc_checker_try_minor(int wait, stop_handler *handler, void *argument,
                                ta_leader_setup *setup, int (*work)(caml_domain_state *, void *),
                                void *work_argument) {
  return yield_unless(caml_try_run_on_all_domains_with_spin_work(wait, handler, argument, setup,
                                                                 work, work_argument));
}

void treealloc_checker_major_phase_starts(ev_runtime_phase phase) {
  if (phase == EV_MAJOR_SLICE && !ta_domain_is_alone() && Caml_state->marking_done != 0 &&
      Caml_state->sweeping_done != 0)
    sched_yield();
  caml_ev_begin(phase);
}
