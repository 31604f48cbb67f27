/* Takes x86-64's instructions apart: all that ocamlopt emits, and the usual ones of C compilers. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_DECODE_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers, by their numbers in the encoding. TA_NO_REGISTER has a bit of its own in a mask of 64
 * bits, which is never set. */
enum {
  TA_RAX = 0,
  TA_RCX = 1,
  TA_RDX = 2,
  TA_RBX = 3,
  TA_RSP = 4,
  TA_RBP = 5,
  TA_RSI = 6,
  TA_RDI = 7,
  TA_R8 = 8,
  TA_R9 = 9,
  TA_R15 = 15,
  TA_XMM0 = 16,
  TA_NO_REGISTER = 63,
};

/* Added to an opcode that follows the byte 0x0f. */
enum { TA_ESCAPED = 0x100 };

struct ta_instruction {
  size_t bytes; /* 0 if we do not know the instruction */
  unsigned opcode;
  bool wide, repeated; /* it has the prefix REX.W; it has the prefix 0xf3 */
  /* The operands. For some opcodes `first` is no register, but selects the operation. The second is
   * the register `second`, or is `in_memory`, at offset + base + index. */
  int first, second, base, index;
  bool in_memory;
  bool scaled;   /* the index is multiplied by 2, 4 or 8 */
  bool relative; /* the offset is from the instruction's end */
  int64_t offset;
  int64_t constant; /* the immediate operand, or the distance of a jump */
};

struct ta_instruction ta_decode(const uint8_t *start);

/* The length of the instruction at `start`, or 0 if we do not know it. */
static inline size_t ta_instruction_bytes(const uint8_t *start) {
  return ta_decode(start).bytes;
}

#endif
