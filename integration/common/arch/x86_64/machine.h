/* What the checker knows of the processor. machine.c and stubs/thunks.S are the rest. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_MACHINE_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_MACHINE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "the checker needs x86-64"
#endif

enum { TA_ARGUMENT_REGISTERS = 6, TA_THUNKS = 4096, TA_THUNK_BYTES = 32 };
enum { TA_CALL_OPCODE = 0xe8, TA_CALL_BYTES = 5 };

static inline uintptr_t ta_context_pc(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline const char *ta_context_access(const ucontext_t *context) {
  return (context->uc_mcontext.gregs[REG_ERR] & 2) != 0 ? "write" : "read";
}

/* Where a call from OCaml code left its return address. */
static inline const uintptr_t *ta_return_slot(const char *ocaml_top) {
  return (const uintptr_t *)ocaml_top - 1;
}

/* The target of the direct call whose last byte is at `pc`, or 0 if it is another kind. */
static inline uintptr_t ta_call_target(uintptr_t pc) {
  int32_t distance = 0;
  const uint8_t *operand = (const uint8_t *)pc + 1 - sizeof distance;
  memcpy(&distance, operand, sizeof distance);
  return operand[-1] == TA_CALL_OPCODE ? pc + 1 + (uintptr_t)(intptr_t)distance : 0;
}

static inline void ta_call_retarget(uint8_t *call, uintptr_t target) {
  const int32_t distance = (int32_t)(target - (uintptr_t)(call + TA_CALL_BYTES));
  memcpy(call + 1, &distance, sizeof distance);
}

/* Whether a function only jumps on through the linker's table, to another library. */
static inline bool ta_is_linker_table(const uint8_t *function) {
  const uint8_t *jump = function + (memcmp(function, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0);
  jump += *jump == 0xf2;
  return jump[0] == 0xff && jump[1] == 0x25;
}

/* The length of the instruction at `start`, or 0 if it is none that ocamlopt emits. */
size_t ta_instruction_bytes(const uint8_t *start);

#endif
