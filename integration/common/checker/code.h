/* Whose code an address is in, stacks that go on into OCaml, and which function to blame. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CODE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CODE_H

#include "integration/common/checker/checker.h"

/* The build gathers the runtime's code and the checker's in a section each; the linker marks both.
 */
extern const char __start_treealloc_runtime[], __stop_treealloc_runtime[];
extern const char __start_treealloc_checker[], __stop_treealloc_checker[];

static inline bool ta_is_checker_code(uintptr_t pc) {
  return pc >= (uintptr_t)__start_treealloc_checker && pc < (uintptr_t)__stop_treealloc_checker;
}

static inline bool ta_is_runtime_code(uintptr_t pc) {
  return (pc >= (uintptr_t)__start_treealloc_runtime && pc < (uintptr_t)__stop_treealloc_runtime) ||
         ta_is_checker_code(pc);
}

bool ta_is_ocaml_code(uintptr_t pc);

/* Whether `address` is a variable of the program's own file that is not OCaml's static data. */
bool ta_is_c_variable(const void *address);

void ta_code_start(void);

/* The start of the function that holds `pc`, by its unwind table, or 0. */
uintptr_t ta_code_function_start(uintptr_t pc);

/* This thread's stack. */
struct ta_trace ta_code_trace(void);

/* The raw frames as far as the first of OCaml's, from the one at `from` or, for 0, from here. */
void ta_code_unwind(struct ta_trace *trace, uintptr_t from);

/* Leaves out the checker's own frames, and adds the OCaml callers from the frame tables. */
struct ta_trace ta_code_mend(const struct ta_trace *raw);

/* sites.c. This thread's stack up to a few OCaml frames, in one of the runtime's functions. It is
 * cached, so it is cheap enough for every allocation. */
ta_stack ta_code_site(struct ta_entry entry);

/* Tells ta_code_site of a call that will reach it only through the runtime. */
void ta_code_entered_from(uintptr_t caller);

/* The program's innermost C function before any OCaml frame, or 0. Frames of other libraries
 * than the stub's own do not count. */
uintptr_t ta_code_c_culprit(const struct ta_trace *trace);
uintptr_t ta_code_c_culprit_at(ta_stack stack);

/* That, or else the innermost OCaml function, or 0. */
uintptr_t ta_code_culprit(const struct ta_trace *trace);

#endif
