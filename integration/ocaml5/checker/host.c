/* What integration/common/checker/host.h asks of OCaml 5, but for the minor heap. */
#include "integration/common/checker/host.h"

#include "checker/patterns.h"
#include "checker/symbols.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/stubs/hooks.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

DECLARE_REAL(caml_acquire_domain_lock);
extern TA_SHARED _Noreturn void REAL(caml_bad_caml_state)(void);
TA_SHARED value treealloc_checker_allocate_for_profiler(mlsize_t wosize, tag_t tag);
TA_SHARED void treealloc_checker_shut_down(void);
TA_SHARED value treealloc_checker_interpret(code_t program, asize_t bytes, value environment,
                                            intnat extra_arguments);
TA_SHARED value caml_bytecode_interpreter(code_t program, asize_t bytes, value environment,
                                          intnat extra_arguments) __attribute__((weak));

_Thread_local caml_domain_state *ta_kept_domain_state;

value treealloc_checker_interpret(code_t program, asize_t bytes, value environment,
                                  intnat extra_arguments) {
  if (program != NULL)
    ta_hook_primitives();
  return caml_bytecode_interpreter(program, bytes, environment, extra_arguments);
}

/* A new thread comes in only by this. */
void caml_acquire_domain_lock(void) {
  REAL(caml_acquire_domain_lock)();
  ta_lock_taken();
}

void caml_bad_caml_state(void) {
  ta_lock_require("a function or macro of the runtime");
  REAL(caml_bad_caml_state)();
}

/* The profiler of 5.3 can lose a young call stack if a collection follows at once, as under
 * --stress it would. */
value treealloc_checker_allocate_for_profiler(mlsize_t wosize, tag_t tag) {
  if (wosize == 0)
    return Atom(tag);
  const value block = caml_alloc_shr(wosize, tag);
  ta_fill((ta_word *)block, wosize, Val_unit);
  return block;
}

/* This frees the domain's state, so nothing can be checked afterwards. */
void treealloc_checker_shut_down(void) {
  ta_checker.shut_down = true;
  caml_stat_destroy_pool();
}

const char *ta_host_phase_name(void) {
  switch (caml_gc_phase) {
  case Phase_sweep_and_mark_main:
    return "sweeping and marking";
  case Phase_mark_final:
    return "marking for finalisers";
  case Phase_sweep_ephe:
    return "sweeping ephemerons, or ending a cycle";
  default:
    return "unknown";
  }
}

/* The second cycle frees what died while the first was under way. */
void ta_host_collect_fully(void) {
  caml_finish_major_cycle(false);
  caml_finish_major_cycle(true);
}

static void visit_root(void *visit, value root, volatile value *place) {
  ((ta_root_visitor *)visit)(root, place);
}

void ta_host_each_global_root(ta_root_visitor *visit) {
  caml_scan_global_roots(visit_root, (void *)visit);
}

/* There is no table of static data, so that of any library passes. */
bool ta_host_is_outside(const void *address) {
  return !ta_area_holds(address) && !ta_major_holds(address) &&
         (ta_module_of((uintptr_t)address) == NULL || ta_is_c_variable(address));
}

/* Every call to C starts at the base of the C stack, and only such a one comes from OCaml code. */
bool ta_host_entered_as_noalloc(void) {
  return ta_c_stack_base() != 0 && ta_is_ocaml_code(((const uintptr_t *)ta_c_stack_base())[-1]);
}
