/* A domain that waits for the others to finish a cycle spins. Valgrind runs one thread at a time,
 * and --stress asks for many cycles, so here it gives up its turn instead. */
#include "integration/check/check.h"

#include <sched.h>

TA_SHARED __typeof__(caml_try_run_on_all_domains) treealloc_check_try_to_stop;
TA_SHARED void treealloc_check_major_phase_starts(ev_runtime_phase phase);

int treealloc_check_try_to_stop(void (*handler)(caml_domain_state *, void *, int,
                                                caml_domain_state **),
                                void *argument, void (*setup)(caml_domain_state *)) {
  const int stopped = caml_try_run_on_all_domains(handler, argument, setup);
  if (stopped == 0)
    sched_yield();
  return stopped;
}

void treealloc_check_major_phase_starts(ev_runtime_phase phase) {
  if (phase == EV_MAJOR_SLICE && Caml_state->inside_stw_handler != 0 && !ta_domain_is_alone() &&
      Caml_state->marking_done != 0 && Caml_state->sweeping_done != 0)
    sched_yield();
  caml_ev_begin(phase);
}
