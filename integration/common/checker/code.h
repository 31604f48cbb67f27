/* Whose code an address is in: the checker's, the runtime's, or compiled OCaml. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CODE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* The build gathers the runtime's code in one section and the checker's in another (see
 * integration/build/gather-code), and the linker defines these symbols at their ends. */
extern const char __start_treealloc_runtime[], __stop_treealloc_runtime[];
extern const char __start_treealloc_checker[], __stop_treealloc_checker[];

static inline bool ta_is_checker_code(uintptr_t pc) {
  return pc >= (uintptr_t)__start_treealloc_checker && pc < (uintptr_t)__stop_treealloc_checker;
}

/* The checker's code counts as part of the runtime. */
static inline bool ta_is_runtime_code(uintptr_t pc) {
  return (pc >= (uintptr_t)__start_treealloc_runtime && pc < (uintptr_t)__stop_treealloc_runtime) ||
         ta_is_checker_code(pc);
}

/* Whether ocamlopt compiled the code at `pc`. Always false in a bytecode program. */
bool ta_is_ocaml_code(uintptr_t pc);

/* Whether `address` is in the file that holds the runtime, but not in OCaml's static data. */
bool ta_is_c_variable(const void *address);

#endif
