#include "integration/ocaml4/checker/start.h"

#include "integration/common/checker/checker.h"
#include "integration/common/checker/stubs/hooks.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"
#include "integration/ocaml4/checker/major/sweep.h"

DECLARE_REAL(caml_set_allocation_policy);

/* Weak, because the native runtime has no interpreter. */
TA_SHARED value caml_interprete(code_t program, asize_t bytes) __attribute__((weak));

void caml_set_allocation_policy(uintnat policy) {
  if (caml_heap_start == NULL)
    ta_checker_start();
  REAL(caml_set_allocation_policy)(policy);
  ta_sweep_interpose();
}

value treealloc_checker_interpret(code_t program, asize_t bytes) {
  if (program != NULL)
    ta_hook_primitives();
  return caml_interprete(program, bytes);
}
