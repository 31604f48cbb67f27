#include "integration/common/checker/culprit.h"

#include "checker/stacks.h"
#include "checker/symbols.h"
#include "integration/common/checker/code.h"

#include <string.h>

static bool is_program_code(uintptr_t pc) {
  return !ta_is_runtime_code(pc) && !ta_is_system_code(pc);
}

struct ta_trace ta_culprit_chain(const struct ta_trace *trace) {
  /* First find the stub: the program's outermost frame before OCaml code or the runtime resumes. */
  size_t end = 0;
  for (size_t i = 0; i < trace->count && !ta_is_ocaml_code(trace->pcs[i]); i++) {
    if (is_program_code(trace->pcs[i]))
      end = i + 1;
    else if (end != 0 && ta_is_runtime_code(trace->pcs[i]))
      break;
  }
  struct ta_trace chain = {0};
  for (size_t i = end; i-- > 0;)
    if (is_program_code(trace->pcs[i]) &&
        ta_elf_object_of(trace->pcs[i]) == ta_elf_object_of(trace->pcs[end - 1]))
      ta_trace_add(&chain, trace->pcs[i]);
  return chain;
}

uintptr_t ta_culprit_in_c(const struct ta_trace *trace) {
  const struct ta_trace chain = ta_culprit_chain(trace);
  return chain.count == 0 ? 0 : chain.pcs[chain.count - 1];
}

uintptr_t ta_culprit_in_c_at(ta_stack stack) {
  const struct ta_trace trace = ta_stack_trace(stack);
  return ta_culprit_in_c(&trace);
}

static bool is_standard_library(uintptr_t pc) {
  const struct ta_symbol symbol = ta_symbol_at(pc);
  return strncmp(symbol.function, "Stdlib.", strlen("Stdlib.")) == 0 ||
         strncmp(symbol.function, "Camlinternal", strlen("Camlinternal")) == 0 ||
         strncmp(symbol.function, "caml_", strlen("caml_")) == 0;
}

uintptr_t ta_culprit_in_ocaml(const struct ta_trace *trace) {
  for (size_t i = 0; i < trace->count; i++)
    if (ta_is_ocaml_code(trace->pcs[i]) && !is_standard_library(trace->pcs[i]))
      return trace->pcs[i];
  return ta_culprit_of(trace);
}

uintptr_t ta_culprit_of(const struct ta_trace *trace) {
  uintptr_t culprit = ta_culprit_in_c(trace);
  for (size_t i = 0; culprit == 0 && i < trace->count; i++)
    if (ta_is_ocaml_code(trace->pcs[i]))
      culprit = trace->pcs[i];
  return culprit;
}
