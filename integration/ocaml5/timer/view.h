/* What the timer needs from OCaml 5's runtime. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_VIEW_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_VIEW_H

#include <stdbool.h>

#define CAML_NAME_SPACE
#define CAML_INTERNALS
#pragma GCC visibility push(default)
#include <caml/mlvalues.h>

#include <caml/backtrace_prim.h>
#include <caml/codefrag.h>
#include <caml/domain.h>
#include <caml/fiber.h>
#include <caml/fix_code.h>
#include <caml/frame_descriptors.h>
#include <caml/gc_ctrl.h>
#include <caml/gc_stats.h>
#include <caml/major_gc.h>
#include <caml/minor_gc.h>
#include <caml/roots.h>
#include <caml/runtime_events.h>
#include <caml/shared_heap.h>
#include <caml/startup_aux.h>
#include <caml/version.h>

extern uintnat caml_percent_free, caml_custom_major_ratio, caml_custom_minor_ratio;

/* The executable defines it, so it is at a fixed place in each thread. */
extern _Thread_local caml_domain_state *caml_state __attribute__((tls_model("initial-exec")));

/* Only the native runtime has the first three, the bytecode one the next two, and the debug one the
 * last. */
void caml_get_stack_sp_pc(struct stack_info *stack, char **sp, uintnat *pc) __attribute__((weak));
#pragma weak caml_get_frame_descrs
#pragma weak caml_find_frame_descr
#pragma weak caml_start_code
#pragma weak caml_code_size
void caml_failed_assert(char *expression, char *file, int line) __attribute__((weak));
#pragma GCC visibility pop

static inline bool ta_runs_native_code(void) {
  return caml_get_frame_descrs != NULL;
}

#endif
