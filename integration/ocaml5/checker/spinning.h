/* Makes a domain that is waiting for the others yield the processor.
 *
 * The runtime waits by spinning. Valgrind runs one thread at a time, so the domain that is waited
 * for cannot go on until the spinner's time slice ends, and --stress makes such waits frequent. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_SPINNING_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_SPINNING_H

#include "integration/common/family.h"

/* major_gc.o and minor_gc.o call these in place of the functions that give them their types. They
 * yield when the attempt to stop the world fails, since the caller will try again at once. */
TA_SHARED __typeof__(caml_try_run_on_all_domains) treealloc_checker_try_to_stop;
TA_SHARED __typeof__(caml_try_run_on_all_domains_with_spin_work) treealloc_checker_try_minor;

/* major_gc.o calls this in place of caml_ev_begin. It yields at the start of a slice in which this
 * domain has nothing left to mark or sweep. */
TA_SHARED void treealloc_checker_major_phase_starts(ev_runtime_phase phase);

#endif
