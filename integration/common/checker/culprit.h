/* Picks from a call stack the function that a report should blame. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CULPRIT_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CULPRIT_H

#include "checker/stacks.h"

#include <stdint.h>

/* An address in the program's innermost C function above the first OCaml frame, or 0 if there is
 * none. Only functions in the same file as the stub count: if a stub hands a bad pointer to libc or
 * to another library, the stub is to blame. */
uintptr_t ta_culprit_in_c(const struct ta_trace *trace);

/* The same for a stored stack. */
uintptr_t ta_culprit_in_c_at(ta_stack stack);

/* All the functions that count in that way, with the outermost first. */
struct ta_trace ta_culprit_chain(const struct ta_trace *trace);

/* The innermost OCaml function that is not the standard library's, or else the innermost, or else
 * 0. It looks up names, so it is only for reports. */
uintptr_t ta_culprit_in_ocaml(const struct ta_trace *trace);

/* The C culprit if there is one, or else the innermost OCaml function, or else 0. */
uintptr_t ta_culprit_of(const struct ta_trace *trace);

#endif
