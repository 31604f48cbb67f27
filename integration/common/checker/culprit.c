#include "integration/common/checker/culprit.h"

#include "checker/stacks.h"
#include "checker/symbols.h"
#include "integration/common/checker/code.h"

static bool is_program_code(uintptr_t pc) {
  return !ta_is_runtime_code(pc) && !ta_is_system_code(pc);
}

uintptr_t ta_culprit_in_c(const struct ta_trace *trace) {
  /* First find the stub: the program's outermost frame before OCaml code or the runtime resumes. */
  uintptr_t stub = 0;
  for (size_t i = 0; i < trace->count && !ta_is_ocaml_code(trace->pcs[i]); i++) {
    if (is_program_code(trace->pcs[i]))
      stub = trace->pcs[i];
    else if (stub != 0 && ta_is_runtime_code(trace->pcs[i]))
      break;
  }
  for (size_t i = 0; stub != 0; i++)
    if (is_program_code(trace->pcs[i]) && ta_elf_object_of(trace->pcs[i]) == ta_elf_object_of(stub))
      return trace->pcs[i];
  return 0;
}

uintptr_t ta_culprit_in_c_at(ta_stack stack) {
  const struct ta_trace trace = ta_stack_trace(stack);
  return ta_culprit_in_c(&trace);
}

uintptr_t ta_culprit_of(const struct ta_trace *trace) {
  uintptr_t culprit = ta_culprit_in_c(trace);
  for (size_t i = 0; culprit == 0 && i < trace->count; i++)
    if (ta_is_ocaml_code(trace->pcs[i]))
      culprit = trace->pcs[i];
  return culprit;
}
