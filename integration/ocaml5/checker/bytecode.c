#include "integration/ocaml5/checker/bytecode.h"

#include "integration/common/checker/stubs/hooks.h"

/* Weak, because the native runtime has no interpreter. */
TA_SHARED value caml_bytecode_interpreter(code_t program, asize_t bytes, value environment,
                                          intnat extra_arguments) __attribute__((weak));

/* A call without a program only initialises the interpreter. */
value treealloc_checker_interpret(code_t program, asize_t bytes, value environment,
                                  intnat extra_arguments) {
  if (program != NULL)
    ta_hook_primitives();
  return caml_bytecode_interpreter(program, bytes, environment, extra_arguments);
}
