/* What the checker knows of the processor. stubs/thunks.S is the rest. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_MACHINE_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_MACHINE_H

#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "the checker needs x86-64"
#endif

enum { TA_ARGUMENT_REGISTERS = 6, TA_THUNKS = 4096, TA_THUNK_BYTES = 16 };

static inline uintptr_t ta_context_pc(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline const char *ta_context_access(const ucontext_t *context) {
  return (context->uc_mcontext.gregs[REG_ERR] & 2) != 0 ? "write" : "read";
}

/* Where a call from OCaml code left its return address. */
static inline const uintptr_t *ta_return_slot(const char *bottom_of_stack) {
  return (const uintptr_t *)bottom_of_stack - 1;
}

/* The target of the direct call whose last byte is at `pc`, or 0 if it is another kind. */
static inline uintptr_t ta_call_target(uintptr_t pc) {
  enum { CALL = 0xe8 };
  int32_t distance = 0;
  const uint8_t *operand = (const uint8_t *)pc + 1 - sizeof distance;
  memcpy(&distance, operand, sizeof distance);
  return operand[-1] == CALL ? pc + 1 + (uintptr_t)(intptr_t)distance : 0;
}

#endif
