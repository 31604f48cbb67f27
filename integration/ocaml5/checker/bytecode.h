/* The moment at which a bytecode program's stubs can be hooked. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_BYTECODE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_BYTECODE_H

#include "integration/common/family.h"

/* The runtime's start-up code calls this in place of caml_bytecode_interpreter. By then the table
 * of primitives is complete, so this points its entries at the checker before it runs the program.
 */
TA_SHARED value treealloc_checker_interpret(code_t program, asize_t bytes, value environment,
                                            intnat extra_arguments);

#endif
