#include "integration/ocaml4/timer/calls.h"

#include "integration/ocaml4/timer/internals.h"

#include <dlfcn.h>

static const struct primitive {
  void (*code)(void);
  enum ta_cause cause;
} primitives[] = {{(void (*)(void))caml_gc_minor, TA_BY_GC_MINOR},
                  {(void (*)(void))caml_gc_major_slice, TA_BY_GC_MAJOR_SLICE},
                  {(void (*)(void))caml_gc_major, TA_BY_GC_MAJOR},
                  {(void (*)(void))caml_gc_full_major, TA_BY_GC_FULL_MAJOR},
                  {(void (*)(void))caml_gc_compaction, TA_BY_GC_COMPACT},
                  {(void (*)(void))caml_make_vect, TA_BY_ARRAY_MAKE}};

enum { PRIMITIVES = sizeof primitives / sizeof *primitives, MOST_CODE_BYTES = 2048, KNOWN = 64 };

static enum ta_cause cause_of_primitive(uintptr_t code) {
  for (size_t i = 0; i < PRIMITIVES; i++)
    if (code != 0 && code == (uintptr_t)primitives[i].code)
      return primitives[i].cause;
  return TA_BY_PROMOTION;
}

/* A function's length depends on the C compiler, and only dladdr knows it. That searches every
 * symbol, so its answers are kept. */
static enum ta_cause look_up(uintptr_t address) {
  static struct {
    uintptr_t address;
    enum ta_cause cause;
  } known[KNOWN];
  size_t i = 0;
  while (i < KNOWN - 1 && known[i].address != 0 && known[i].address != address)
    i++;
  if (known[i].address != address) {
    Dl_info symbol = {0};
    dladdr((const void *)address, &symbol);
    known[i].address = address;
    known[i].cause = cause_of_primitive((uintptr_t)symbol.dli_saddr);
  }
  return known[i].cause;
}

static enum ta_cause cause_at(uintptr_t address) {
#pragma GCC unroll 8
  for (size_t i = 0; i < PRIMITIVES; i++)
    if (address - (uintptr_t)primitives[i].code < MOST_CODE_BYTES)
      return look_up(address);
  return TA_BY_PROMOTION;
}

/* The primitive's frame lies just below OCaml's, and ends in a return address into its code. */
static enum ta_cause in_native_code(void) {
  enum { FRAME_WORDS = 32 };
  const uintptr_t *word = (const uintptr_t *)Caml_state->bottom_of_stack;
  const uintptr_t *const own_frame = __builtin_frame_address(0);
  const uintptr_t anchor = (uintptr_t)caml_gc_minor;
  for (size_t i = 0; i < FRAME_WORDS && word > own_frame; i++) {
    word--;
    if ((*word ^ anchor) >> 32 == 0 && cause_at(*word) != TA_BY_PROMOTION)
      return cause_at(*word);
  }
  return TA_BY_PROMOTION;
}

/* The interpreter has pushed its environment, and the address just after the primitive's number. */
static enum ta_cause in_bytecode(void) {
  if (Caml_state->stack_high - Caml_state->extern_sp < 2)
    return TA_BY_PROMOTION;
  const opcode_t *const after = (const opcode_t *)Caml_state->extern_sp[1];
  const uintptr_t offset = (uintptr_t)after - (uintptr_t)caml_start_code;
  if (offset % sizeof *after != 0 || offset - 1 >= caml_code_size ||
      (unsigned)after[-1] >= (unsigned)caml_prim_table.size)
    return TA_BY_PROMOTION;
  return cause_of_primitive((uintptr_t)caml_prim_table.contents[after[-1]]);
}

enum ta_cause ta_calls_current(void) {
  return ta_is_native() ? in_native_code() : in_bytecode();
}
