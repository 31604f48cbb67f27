#include "integration/common/arch/x86_64/decode.h"

#include <string.h>

/* What follows each opcode of one byte, sixteen to a line:
 *
 *   .  nothing        m  an operand byte and its address     ?  unknown to us
 *   b  one byte       B  m, then b                           p  it is a prefix
 *   z  two or four    Z  m, then z                           t  m, then for a test b or z
 *   d  four           v  z, or eight with REX.W              x  a second opcode byte
 */
static const char forms[] = "mmmmbz??mmmmbz?x"
                            "mmmmbz??mmmmbz??"
                            "mmmmbz??mmmmbzp?"
                            "mmmmbz??mmmmbzp?"
                            "pppppppppppppppp"
                            "................"
                            "???mp?ppzZbB????"
                            "bbbbbbbbbbbbbbbb"
                            "BZ?Bmmmmmmmm?m?m"
                            "..........??????"
                            "????....bz......"
                            "bbbbbbbbvvvvvvvv"
                            "BB?.??BZ?.??.???"
                            "mmmm????????????"
                            "????????dd?b????"
                            "p?pp??tt??????mm";

/* The same after 0x0f. */
static const char second_forms[] = "?????.?????.????"
                                   "mmmmmmmmm?????mm"
                                   "????????mmmmmmmm"
                                   "????????????????"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmm???????mm"
                                   "dddddddddddddddd"
                                   "mmmmmmmmmmmmmmmm"
                                   "???mBm?????mBmmm"
                                   "mm?m??mmm?Bmmmmm"
                                   "mmBmBBBm........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmm?";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

static int64_t take_number(const uint8_t **next, size_t bytes) {
  uint64_t bits = 0;
  memcpy(&bits, *next, bytes);
  *next += bytes;
  return bytes == 0 ? 0 : (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

static int extended(unsigned number, unsigned rex, unsigned bit) {
  return (int)(number & 7) + ((rex & bit) != 0 ? 8 : 0);
}

static void take_operands(struct ta_instruction *instruction, const uint8_t **next, unsigned rex) {
  const unsigned operand = *(*next)++;
  const unsigned mode = operand >> 6;
  instruction->first = extended(operand >> 3, rex, REX_R);
  if (mode == 3) {
    instruction->second = extended(operand, rex, REX_B);
    return;
  }
  const bool indexed = (operand & 7) == 4;
  const unsigned address = indexed ? *(*next)++ : operand;
  const bool has_base = mode != 0 || (address & 7) != 5;
  instruction->in_memory = true;
  instruction->relative = !has_base && !indexed;
  if (has_base)
    instruction->base = extended(address, rex, REX_B);
  if (indexed && extended(address >> 3, rex, REX_X) != TA_RSP) {
    instruction->index = extended(address >> 3, rex, REX_X);
    instruction->scaled = address >> 6 != 0;
  }
  instruction->offset = take_number(next, mode == 2 || !has_base ? 4 : mode == 1);
}

static size_t constant_bytes(char form, const struct ta_instruction *instruction, bool narrow) {
  const size_t z_bytes = narrow && !instruction->wide ? 2 : 4;
  switch (form) {
  case 'b':
  case 'B':
    return 1;
  case 'z':
  case 'Z':
    return z_bytes;
  case 'd':
    return 4;
  case 'v':
    return instruction->wide ? 8 : z_bytes;
  case 't':
    return (instruction->first & 6) != 0 ? 0 : instruction->opcode == 0xf6 ? 1 : z_bytes;
  default:
    return 0;
  }
}

struct ta_instruction ta_decode(const uint8_t *start) {
  struct ta_instruction instruction = {.first = TA_NO_REGISTER,
                                       .second = TA_NO_REGISTER,
                                       .base = TA_NO_REGISTER,
                                       .index = TA_NO_REGISTER};
  const uint8_t *next = start;
  unsigned rex = 0;
  bool narrow = false;
  for (; forms[*next] == 'p'; next++) {
    rex = (*next & 0xf0) == 0x40 ? *next : 0;
    narrow |= *next == 0x66;
    instruction.repeated |= *next == 0xf3;
  }
  instruction.wide = (rex & REX_W) != 0;
  instruction.opcode = *next++;
  char form = forms[instruction.opcode];
  if (form == 'x') {
    form = second_forms[*next];
    instruction.opcode = TA_ESCAPED + *next++;
  }
  if (form == '?')
    return instruction;
  const unsigned group = instruction.opcode & ~7U;
  if (strchr("mBZt", form) != NULL)
    take_operands(&instruction, &next, rex);
  else if (group == 0x50 || group == 0x58 || group == 0x90 || group == 0xb0 || group == 0xb8 ||
           group == TA_ESCAPED + 0xc8)
    instruction.second = extended(instruction.opcode, rex, REX_B);
  instruction.constant = take_number(&next, constant_bytes(form, &instruction, narrow));
  instruction.bytes = (size_t)(next - start);
  return instruction;
}
