/* What the checker needs to know of the processor: its registers, and its call instruction. A port
 * to another processor adds a folder beside x86_64/ that implements this header, flow.h and
 * thunks.h. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_MACHINE_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_MACHINE_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* This defines TA_ARGUMENT_REGISTERS, the number of registers that carry a C function's integer
 * arguments; TA_CALL_BYTES, the length of a direct call instruction; and TA_RETURN_SLOT_OFFSET. */
#ifdef __x86_64__
#include "integration/common/arch/x86_64/sizes.h"
#else
#error "the checker needs x86-64"
#endif

/* The address of the instruction that faulted, from the context that a signal handler is given. */
uintptr_t ta_context_pc(const ucontext_t *context);

/* The stack pointer at that instruction. */
uintptr_t ta_context_stack(const ucontext_t *context);

/* What that instruction tried to do: "read" or "write". */
const char *ta_context_access(const ucontext_t *context);

/* Where a call made from the OCaml frame at `ocaml_top` keeps its return address. */
static inline const uintptr_t *ta_return_slot(const char *ocaml_top) {
  return (const uintptr_t *)(ocaml_top + TA_RETURN_SLOT_OFFSET);
}

/* The first place in [start, end) that looks like a direct call, or NULL. It may really be the
 * middle of another instruction, which ta_starts_an_instruction can tell. */
uint8_t *ta_call_search(uint8_t *start, const uint8_t *end);

/* Whether decoding the code of ocamlopt from `function` on arrives exactly at `place`. False if it
 * meets an instruction that we do not know. */
bool ta_starts_an_instruction(const uint8_t *function, const uint8_t *place);

/* The target of the direct call whose last byte is at `pc`, or 0 if it is another kind of call. */
uintptr_t ta_call_target(uintptr_t pc);

/* The same for a direct call or a long jump, which is how a tail call is made. */
uintptr_t ta_transfer_target(uintptr_t pc);

/* Makes the direct call at `call`, whose page is writable, go to `target` in the same file. */
void ta_call_retarget(uint8_t *call, uintptr_t target);

/* Whether `function` is an entry of the procedure linkage table, which only jumps on to a function
 * of a shared library. */
bool ta_is_linker_table(const uint8_t *function);

#endif
