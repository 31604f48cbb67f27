#include "integration/common/arch/machine.h"

#include "integration/common/arch/x86_64/decode.h"

#include <string.h>

/* A direct call or jump is its byte, and then the distance from its end to its target. */
enum { CALL_OPCODE = 0xe8, JUMP_OPCODE = 0xe9 };

uintptr_t ta_context_pc(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t ta_context_stack(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* Bit 1 of a page fault's error code is set for a write. */
const char *ta_context_access(const ucontext_t *context) {
  return (context->uc_mcontext.gregs[REG_ERR] & 2) != 0 ? "write" : "read";
}

uintptr_t ta_transfer_target(uintptr_t pc) {
  int32_t distance = 0;
  const uint8_t *operand = (const uint8_t *)pc + 1 - sizeof distance;
  memcpy(&distance, operand, sizeof distance);
  return operand[-1] == CALL_OPCODE || operand[-1] == JUMP_OPCODE
             ? pc + 1 + (uintptr_t)(intptr_t)distance
             : 0;
}

uintptr_t ta_call_target(uintptr_t pc) {
  return *(const uint8_t *)(pc + 1 - TA_CALL_BYTES) == CALL_OPCODE ? ta_transfer_target(pc) : 0;
}

void ta_call_retarget(uint8_t *call, uintptr_t target) {
  const int32_t distance = (int32_t)(target - (uintptr_t)(call + TA_CALL_BYTES));
  memcpy(call + 1, &distance, sizeof distance);
}

/* An entry is `jmp *slot(%rip)`, perhaps after endbr64 and with the prefix bnd. */
bool ta_is_linker_table(const uint8_t *function) {
  const uint8_t *jump = function + (memcmp(function, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0);
  jump += *jump == 0xf2;
  return jump[0] == 0xff && jump[1] == 0x25;
}

uint8_t *ta_call_search(uint8_t *start, const uint8_t *end) {
  return memchr(start, CALL_OPCODE, (size_t)(end - start));
}

bool ta_starts_an_instruction(const uint8_t *function, const uint8_t *place) {
  const uint8_t *next = function;
  for (size_t bytes = 0; next < place; next += bytes)
    if ((bytes = ta_instruction_bytes(next)) == 0)
      return false;
  return next == place;
}
