/* The runtime's attempts to stop the world. See the file `shortcuts.redirects`. */
#include "integration/ocaml5/waiting.h"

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
