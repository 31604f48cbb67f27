/* ocamlopt puts a module's address in a register, and may keep it there until the next call. So
 * each place that loads such an address is followed, for as long as any register has it. With
 * -nodynlink, a move may also name a field by itself. */
#include "integration/common/heap/code.h"

#include "integration/common/arch/x86_64/decode.h"
#include "integration/common/heap/frames.h"
#include "integration/common/heap/globals.h"
#include "timer/heap/frames.h"

#include <string.h>

enum { STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, SET = 0xc7, SET_REGISTER = 0xb8, TWO_BYTES = 0x0f };
enum { WITH_LONG = 0x81, WITH_SHORT = 0x83, ADD_TO_RAX = 0x05, ADD = 0 };
enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, INDIRECT = 0xff, SHORT_ADDRESSES = 0x67 };
enum { JUMP_IF_BELOW = 0x72, FAR_IF_BELOW = 0x82, THROUGH_TABLE = 0x25 };
enum { ADDRESS_BYTES = 7, CALL_BYTES = 5, LONGEST_BYTES = 15, REGISTERS = 16 };
enum { RSI = 6, RDI = 7, HEAP_POINTER = 15 };

struct instruction {
  bool is_wide;
  uint8_t opcode;
  unsigned mode, reg,
      base;            /* the parts of its byte of operands, if it has one; mode 3 is no memory */
  const uint8_t *rest; /* what follows the opcode */
};

static intptr_t long_at(const uint8_t *code) {
  int32_t number = 0;
  memcpy(&number, code, sizeof number);
  return number;
}

static intptr_t short_at(const uint8_t *code) {
  return (*code ^ 0x80) - 0x80;
}

static struct instruction decode(const uint8_t *code) {
  code += *code == SHORT_ADDRESSES;
  const unsigned prefix = (*code & 0xf0) == 0x40 ? *code++ : 0;
  return (struct instruction){(prefix & 8) != 0,
                              code[0],
                              code[1] >> 6U,
                              (prefix & 4) << 1 | (code[1] >> 3U & 7),
                              (prefix & 1) << 3 | (code[1] & 7U),
                              code + 1};
}

/* The address of the operand in memory, if that is relative to the instruction itself; or else 0.
 */
static uintptr_t fixed_address(struct instruction it) {
  const bool is_move = it.opcode == LEA || it.opcode == LOAD || it.opcode == STORE;
  return is_move && it.mode == 0 && it.base % 8 == 5
             ? (uintptr_t)it.rest + 5 + (uintptr_t)long_at(it.rest + 1)
             : 0;
}

/* The address that an instruction puts in `*target`, in any of the forms that linkers leave. */
static uintptr_t address_loaded(struct instruction it, unsigned *target) {
  if (it.opcode == SET && it.mode == 3) {
    *target = it.base;
    return (uintptr_t)long_at(it.rest + 1);
  }
  const uintptr_t address = fixed_address(it);
  *target = it.reg;
  if (it.opcode != LOAD)
    return it.opcode == LEA ? address : 0;
  return address != 0 && address % sizeof address == 0 && ta_is_static(address)
             ? *(const uintptr_t *)address
             : 0;
}

/* The address of the operand in memory, if that is a known register plus a number; or else 0. */
static uintptr_t operand_address(struct instruction it, const uintptr_t *known) {
  const bool has_index_byte = it.base % 8 == 4;
  if (it.mode == 3 || known[it.base] == 0 || (it.mode == 0 && it.base % 8 == 5) ||
      (has_index_byte && it.rest[1] != 0x24))
    return 0;
  const uint8_t *const offset = it.rest + 1 + has_index_byte;
  return known[it.base] + (uintptr_t)(it.mode == 0   ? 0
                                      : it.mode == 1 ? short_at(offset)
                                                     : long_at(offset));
}

static void add(uintptr_t *known, intptr_t number) {
  *known += *known == 0 ? 0 : (uintptr_t)number;
}

/* A register gets something new by a move. Arithmetic is never done on a module's address, except
 * to reach a field. */
static void run(struct instruction it, const uint8_t *code, uintptr_t *known) {
  const bool is_arithmetic = (it.opcode == WITH_SHORT || it.opcode == WITH_LONG) && it.mode == 3;
  if (it.opcode == LEA)
    known[it.reg] = operand_address(it, known);
  else if (it.opcode == LOAD)
    known[it.reg] = it.mode == 3 ? known[it.base] : 0;
  else if ((it.opcode == STORE || it.opcode == SET) && it.mode == 3)
    known[it.base] = it.opcode == STORE ? known[it.reg] : 0;
  else if (is_arithmetic && it.reg % 8 == ADD)
    add(&known[it.base], it.opcode == WITH_SHORT ? short_at(it.rest + 1) : long_at(it.rest + 1));
  else if (it.opcode == ADD_TO_RAX)
    add(&known[0], long_at(it.rest));
  else if ((it.opcode & 0xf8) == SET_REGISTER)
    known[(it.rest - code == 2 ? (*code & 1U) << 3 : 0) | (it.opcode & 7U)] = 0;
  else if (it.opcode == TWO_BYTES && it.rest[0] >= 0xb6 && it.rest[0] <= 0xbf)
    known[(it.reg & 8) | (it.rest[1] >> 3U & 7)] = 0;
}

static bool is_any_known(const uintptr_t *known) {
  for (size_t i = 0; i < REGISTERS; i++)
    if (known[i] != 0)
      return true;
  return false;
}

/* A call that only allocates keeps the registers. */
static bool leaves(struct instruction it, const uint8_t *next) {
  if (it.opcode != CALL)
    return it.opcode == JUMP || it.opcode == SHORT_JUMP ||
           (it.opcode == INDIRECT && it.reg % 8 >= 2);
  const frame_descr *const call = ta_heap_descriptor((uintptr_t)next);
  return call == NULL || ta_allocation_count(call) == 0;
}

/* A plugin of Dynlink calls through a jump of its own, whose target lies in a table. */
static bool is_initialiser(uintptr_t address) {
  const uint8_t *const code = (const uint8_t *)address;
  if (ta_is_static(address) && code[0] == INDIRECT && code[1] == THROUGH_TABLE)
    address = *(const uintptr_t *)(code + 6 + long_at(code + 2));
  return address == (uintptr_t)caml_initialize;
}

/* OCaml 4 sets a field with a move. OCaml 5 passes its address to caml_initialize. */
static void follow(const uint8_t *code, const uint8_t *end, uintptr_t *known,
                   void (*visit)(const uint8_t *code, uintptr_t slot, bool is_store)) {
  for (size_t bytes = 0; code + LONGEST_BYTES <= end && is_any_known(known); code += bytes) {
    const struct instruction it = decode(code);
    bytes = ta_instruction_bytes(code);
    if (it.opcode == CALL && known[RDI] != 0 && is_initialiser(ta_code_callee(it.rest + 4)))
      visit(code, known[RDI], true);
    if (bytes == 0 || leaves(it, code + bytes))
      return;
    if (it.is_wide && (it.opcode == LOAD || it.opcode == STORE || it.opcode == SET) &&
        operand_address(it, known) != 0)
      visit(code, operand_address(it, known), it.opcode != LOAD);
    run(it, code, known);
  }
}

void ta_code_each_access(const uint8_t *start, const uint8_t *end,
                         void (*visit)(const uint8_t *code, uintptr_t slot, bool is_store)) {
  for (const uint8_t *code = start; code + ADDRESS_BYTES <= end; code++) {
    if ((*code & 0xf8) != 0x48)
      continue;
    const struct instruction it = decode(code);
    if (it.opcode != LEA && fixed_address(it) != 0 && ta_globals_is_field(fixed_address(it)))
      visit(code, fixed_address(it), it.opcode == STORE);
    unsigned target = 0;
    const uintptr_t address = address_loaded(it, &target);
    if (address == 0 || !ta_globals_is_field(address))
      continue;
    uintptr_t known[REGISTERS] = {0};
    known[target] = address;
    follow(code + ADDRESS_BYTES, end, known, visit);
  }
}

/* The heap's pointer is given an address that no other register can have. */
size_t ta_code_stored_offset(const uint8_t *code, const uint8_t *store) {
  const uintptr_t heap = (uintptr_t)1 << 62;
  uintptr_t known[REGISTERS] = {[HEAP_POINTER] = heap};
  for (size_t bytes = 0; code < store && (bytes = ta_instruction_bytes(code)) != 0; code += bytes)
    run(decode(code), code, known);
  const struct instruction it = decode(store);
  const uintptr_t stored = known[it.opcode == CALL ? RSI : it.reg];
  return code == store && it.opcode != SET && stored > heap ? stored - heap : 0;
}

uintptr_t ta_code_allocation_return(const uint8_t *code) {
  if (code[0] == JUMP_IF_BELOW)
    return (uintptr_t)code + 2 + (uintptr_t)short_at(code + 1) + CALL_BYTES;
  if (code[0] == TWO_BYTES && code[1] == FAR_IF_BELOW)
    return (uintptr_t)code + 6 + (uintptr_t)long_at(code + 2) + CALL_BYTES;
  return 0;
}

uintptr_t ta_code_callee(const uint8_t *code) {
  return code[-CALL_BYTES] == CALL ? (uintptr_t)code + (uintptr_t)long_at(code - CALL_BYTES + 1)
                                   : 0;
}
