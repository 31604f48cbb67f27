#include "integration/common/arch/x86_64/decode.h"

#include <stdbool.h>

/* What follows each opcode of one byte, sixteen to a line:
 *
 *   .  nothing        m  an operand byte and its address     ?  unknown to us
 *   b  one byte       B  m, then b                           p  it is a prefix
 *   z  two or four    Z  m, then z                           t  m, then for a test b or z
 *   d  four           v  z, or eight with REX.W              x  a second opcode byte
 */
static const char forms[] = "mmmmbz??mmmmbz?x"
                            "mmmmbz??mmmmbz??"
                            "mmmmbz??mmmmbz??"
                            "mmmmbz??mmmmbz??"
                            "pppppppppppppppp"
                            "................"
                            "???mp?p?zZbB????"
                            "bbbbbbbbbbbbbbbb"
                            "BZ?Bmmmmmmmm?m??"
                            "..........??????"
                            "????????bz??????"
                            "bbbbbbbbvvvvvvvv"
                            "BB?.??BZ?.??????"
                            "mmmm????????????"
                            "????????dd?b????"
                            "p?pp??tt??????mm";

/* The same after 0x0f. */
static char second_form(uint8_t opcode) {
  if (opcode >= 0x80 && opcode <= 0x8f)
    return 'd';
  if (opcode >= 0xc8 && opcode <= 0xcf)
    return '.';
  const bool moves = opcode == 0x10 || opcode == 0x11 || opcode == 0x12 || opcode == 0x1f ||
                     opcode == 0x6e || opcode == 0x7e || opcode == 0xd6;
  const bool computes = (opcode >= 0x28 && opcode <= 0x2f) || (opcode >= 0x40 && opcode <= 0x5f) ||
                        (opcode >= 0x90 && opcode <= 0x9f) || opcode == 0xaf;
  const bool widens = opcode == 0xb6 || opcode == 0xb7 || opcode == 0xbe || opcode == 0xbf;
  const bool is_endbr = opcode == 0x1e;
  if (moves || computes || widens || is_endbr)
    return 'm';
  return opcode == 0xc2 ? 'B' : '?';
}

static size_t operand_bytes(const uint8_t *operand) {
  const unsigned mode = *operand >> 6;
  const bool indexed = mode != 3 && (*operand & 7) == 4;
  const unsigned base = operand[indexed] & 7;
  const size_t offset_bytes = mode == 2 || (mode == 0 && base == 5) ? 4 : mode == 1;
  return 1 + (size_t)indexed + offset_bytes;
}

size_t ta_instruction_bytes(const uint8_t *start) {
  const uint8_t *next = start;
  bool wide = false;
  bool narrow = false;
  for (; forms[*next] == 'p'; next++) {
    wide = (*next & 0xf8) == 0x48;
    narrow |= *next == 0x66;
  }
  const uint8_t opcode = *next++;
  const char form = (char)(forms[opcode] == 'x' ? second_form(*next++) : forms[opcode]);
  const size_t bytes = (size_t)(next - start);
  const size_t z_bytes = narrow && !wide ? 2 : 4;
  switch (form) {
  case '.':
    return bytes;
  case 'b':
    return bytes + 1;
  case 'z':
    return bytes + z_bytes;
  case 'd':
    return bytes + 4;
  case 'v':
    return bytes + (wide ? 8 : z_bytes);
  case 'm':
    return bytes + operand_bytes(next);
  case 'B':
    return bytes + operand_bytes(next) + 1;
  case 'Z':
    return bytes + operand_bytes(next) + z_bytes;
  case 't':
    return bytes + operand_bytes(next) + ((*next & 0x30) != 0 ? 0 : opcode == 0xf6 ? 1 : z_bytes);
  default:
    return 0;
  }
}
