/* The parts of OCaml 5's runtime that the timer needs beyond those in runtime.h, and how they
 * differ between releases. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERNALS_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_INTERNALS_H

#include "integration/ocaml5/runtime.h"

#pragma GCC visibility push(default)
#include <caml/backtrace_prim.h>
#include <caml/fix_code.h>
#include <caml/gc_ctrl.h>
#include <caml/gc_stats.h>

#if OCAML_VERSION_MINOR >= 4
extern atomic_uintnat caml_custom_minor_ratio;
#else
extern uintnat caml_custom_major_ratio, caml_custom_minor_ratio;
#endif

void caml_accum_orphan_alloc_stats(struct alloc_stats *sum);

/* The executable defines this variable, so the module can use the fastest model of access. */
extern _Thread_local caml_domain_state *caml_state __attribute__((tls_model("initial-exec")));

/* These are weak because only the native runtime has the first two, and only the bytecode runtime
 * the others. */
void caml_get_stack_sp_pc(struct stack_info *stack, char **sp, uintnat *pc) __attribute__((weak));
#pragma weak caml_find_frame_descr
#pragma weak caml_start_code
#pragma weak caml_code_size
#pragma GCC visibility pop

/* Calls DO for each phase of the runtime's events that belongs to a minor collection, but lies
 * outside EV_MINOR. */
#if OCAML_VERSION_MINOR >= 4
#define TA_EACH_LATE_MINOR_PHASE(DO)                                                               \
  DO(EV_MINOR_FINALIZED)                                                                           \
  DO(EV_MINOR_FINALIZERS_ADMIN) DO(EV_MINOR_MEMPROF_CLEAN) DO(EV_MINOR_EPHE_CLEAN)
#else
#define TA_EACH_LATE_MINOR_PHASE(DO) DO(EV_MINOR_FINALIZED) DO(EV_MINOR_FINALIZERS_ADMIN)
#endif

/* The same for the phase in which a domain tries to start a minor collection, and spins while
 * another domain is still in the last one. */
#if OCAML_VERSION_MINOR >= 4
#define TA_EACH_WAITING_PHASE(DO) DO(EV_EMPTY_MINOR)
#else
#define TA_EACH_WAITING_PHASE(DO)
#endif

/* Disposes of a result of caml_runtime_events_current_location, which is a copy from 5.4 on. */
static inline void ta_free_ring_location(char *path) {
  if (OCAML_VERSION_MINOR >= 4 && path != NULL)
    caml_stat_free(path);
}

#endif
