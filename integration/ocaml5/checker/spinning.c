#include "integration/ocaml5/checker/spinning.h"

#include "integration/ocaml5/waiting.h"

int treealloc_checker_try_to_stop(ta_stop_handler *handler, void *argument,
                                  ta_leader_setup *setup) {
  return ta_yield_unless(caml_try_run_on_all_domains(handler, argument, setup));
}

int treealloc_checker_try_minor(int wait, ta_stop_handler *handler, void *argument,
                                ta_leader_setup *setup, ta_spin_work *work, void *work_argument) {
  return ta_yield_unless(caml_try_run_on_all_domains_with_spin_work(wait, handler, argument, setup,
                                                                    work, work_argument));
}

void treealloc_checker_major_phase_starts(ev_runtime_phase phase) {
  if (phase == EV_MAJOR_SLICE && !ta_domain_is_alone() && Caml_state->marking_done != 0 &&
      Caml_state->sweeping_done != 0)
    sched_yield();
  caml_ev_begin(phase);
}
