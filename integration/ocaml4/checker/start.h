/* How the checker starts on OCaml 4.
 *
 * start.c wraps caml_set_allocation_policy. The runtime first calls that just before it makes the
 * major heap, which is when the checker starts. Each call overwrites the pointers to the
 * allocator's functions, so the wrapper then puts major/sweep.h in front of them again. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_START_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_START_H

#include "integration/common/family.h"

/* Replaces the call of caml_interprete that starts a bytecode program. It hooks the primitives
 * first. */
TA_SHARED value treealloc_checker_interpret(code_t program, asize_t bytes);

#endif
