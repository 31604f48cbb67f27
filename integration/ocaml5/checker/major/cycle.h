/* The checker's part in each major cycle. major_gc.o calls each of these in place of the runtime's
 * function that gives it its type, and each goes on to call that function. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_CYCLE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_CYCLE_H

#include "integration/common/family.h"

/* Sweeps with Valgrind muted, since the sweeper reads the headers of dead blocks. */
TA_SHARED __typeof__(caml_sweep) treealloc_checker_sweep;

/* Runs on one domain once marking is over, with the world stopped. Makes the full check, and puts
 * the dead blocks in the quarantine, before the runtime rotates the colours. */
TA_SHARED __typeof__(caml_cycle_heap_from_stw_single) treealloc_checker_end_cycle;

/* Runs next, on each domain, with the world still stopped. Checks that domain's roots. */
TA_SHARED __typeof__(caml_cycle_heap) treealloc_checker_start_cycle;

#endif
