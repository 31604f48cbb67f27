/* ta_flow_of_word, for the code of C compilers. A register is marked if it holds the word or a
 * pointer near it. If the source is indirect, `exact` means that it holds the source itself, from
 * which the word has yet to be loaded. The answer only chooses whom to blame, so it may be rough.
 */
#include "integration/common/arch/flow.h"

#include "checker/symbols.h"
#include "integration/common/arch/machine.h"
#include "integration/common/arch/x86_64/paths.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/trace.h"
#include "integration/common/family.h"

#include <caml/bigarray.h>
#include <string.h>

enum { MOST_STEPS = 800, MOST_NESTED_HELPERS = 2, FRAME_SLOTS = 1 << 30 };

static const int arguments[TA_ARGUMENT_REGISTERS] = {TA_RDI, TA_RSI, TA_RDX, TA_RCX, TA_R8, TA_R9};
static const uint64_t argument_registers = 0x3c6;
static const uint64_t preserved_registers = 0xf028; /* by a call */

struct search {
  struct ta_source source;
  bool has_frame_pointer;
  size_t depth;
  struct ta_escape *escape;
  uintptr_t site; /* the outermost function's call of this helper, or 0 */
};

static void search_from(struct search search, uintptr_t function, const struct ta_path *path);

static bool is_c_code(uintptr_t pc) {
  return !ta_is_runtime_code(pc) && !ta_is_system_code(pc) &&
         !ta_is_linker_table((const uint8_t *)pc);
}

static bool holds_word(const struct search *search, struct ta_mark mark) {
  return mark.marked && !(search->source.indirect && mark.exact);
}

static void note(const struct search *search, uintptr_t pc, bool stored) {
  struct ta_escape *escape = search->escape;
  if (escape->instruction == 0 || (stored && escape->stores == 0)) {
    escape->instruction = pc;
    escape->site = search->site != 0 ? search->site : pc;
  }
  escape->stores += stored;
}

/* Whether the memory operand is in the stack frame, and if so, a name for its place. */
static bool find_slot(const struct search *search, const struct ta_instruction *instruction,
                      int64_t *place) {
  *place = instruction->offset + (instruction->base == TA_RBP ? FRAME_SLOTS : 0);
  return instruction->base == TA_RSP || (instruction->base == TA_RBP && search->has_frame_pointer);
}

/* `bank` is 0 if a register operand is a general one, and TA_XMM0 if it is a vector. */
static struct ta_mark load(const struct search *search, const struct ta_path *path,
                           const struct ta_instruction *instruction, int bank) {
  int64_t place = 0;
  if (!instruction->in_memory)
    return ta_register_mark(path, instruction->second + bank);
  if (find_slot(search, instruction, &place))
    return ta_slot_mark(path, place);
  return (struct ta_mark){.marked =
                              search->source.indirect && ta_has(path->marked, instruction->base)};
}

static void store(const struct search *search, struct ta_path *path,
                  const struct ta_instruction *instruction, int bank, struct ta_mark mark) {
  int64_t place = 0;
  if (!instruction->in_memory)
    ta_mark_register(path, instruction->second + bank, mark);
  else if (find_slot(search, instruction, &place))
    ta_mark_slot(path, place, mark);
  else if (holds_word(search, mark) && !ta_has(path->young, instruction->base))
    note(search, path->pc - 1, true);
}

/* We do not know how many arguments a function takes. Few take five, so a word that is still in the
 * fifth or sixth register is more likely to have been left there by the OCaml caller. */
static uint64_t leftovers(const struct search *search) {
  enum { USUAL_ARGUMENTS = 4 };
  return search->source.place == TA_IN_ARGUMENT && search->source.number >= USUAL_ARGUMENTS
             ? ta_bit(arguments[search->source.number])
             : 0;
}

/* These two keep their third argument, as the data of the new bigarray. */
static bool makes_bigarray(uintptr_t target) {
  return target == (uintptr_t)caml_ba_alloc || target == (uintptr_t)caml_ba_alloc_dims;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTED_HELPERS bounds it
static void call(const struct search *search, struct ta_path *path, uintptr_t target) {
  const uint64_t passed = path->marked & argument_registers;
  const bool in_runtime = ta_is_runtime_code(target);
  if (makes_bigarray(target) && holds_word(search, ta_register_mark(path, TA_RDX))) {
    note(search, path->pc - 1, true);
  } else if (passed != 0 && !in_runtime && (target == 0 || !is_c_code(target))) {
    if ((passed & ~(search->source.indirect ? path->exact : leftovers(search))) != 0)
      note(search, path->pc - 1, false);
  } else if (passed != 0 && !in_runtime && search->depth < MOST_NESTED_HELPERS) {
    struct search inner = *search;
    inner.depth++;
    inner.site = search->site != 0 ? search->site : path->pc - 1;
    search_from(inner, target,
                &(struct ta_path){.pc = target, .marked = passed, .exact = path->exact & passed});
  }
  path->marked &= preserved_registers;
  path->exact &= preserved_registers;
  path->young &= preserved_registers;
  if (search->source.place == TA_IN_ANY_OF_THEM && in_runtime)
    ta_mark_register(path, TA_RAX, (struct ta_mark){true, true});
  if (target == (uintptr_t)caml_alloc_small)
    path->young |= ta_bit(TA_RAX);
}

static struct ta_mark either(struct ta_mark one, struct ta_mark other) {
  return one.marked ? one : other;
}

/* Compilers store two neighbouring fields at once, through a vector register. Returns false if the
 * instruction is none of those that they use for it. */
static bool follow_vector(const struct search *search, struct ta_path *path,
                          const struct ta_instruction *instruction) {
  const int vector = instruction->first + TA_XMM0;
  switch (instruction->opcode - TA_ESCAPED) {
  case 0x6e:
    ta_mark_register(path, vector, load(search, path, instruction, 0));
    return true;
  case 0x7e:
    if (instruction->repeated)
      ta_mark_register(path, vector, load(search, path, instruction, TA_XMM0));
    else
      store(search, path, instruction, 0, ta_register_mark(path, vector));
    return true;
  case 0x10:
  case 0x28:
  case 0x6f:
    ta_mark_register(path, vector, load(search, path, instruction, TA_XMM0));
    return true;
  case 0x16:
  case 0x6c:
    ta_mark_register(
        path, vector,
        either(ta_register_mark(path, vector), load(search, path, instruction, TA_XMM0)));
    return true;
  case 0x11:
  case 0x29:
  case 0x7f:
  case 0xd6:
    store(search, path, instruction, TA_XMM0, ta_register_mark(path, vector));
    return true;
  case 0x57:
  case 0xef:
    ta_mark_register(path, vector, (struct ta_mark){0});
    return true;
  default:
    return false;
  }
}

static bool follow_word(const struct search *search, struct ta_path *path,
                        const struct ta_instruction *instruction) {
  const unsigned opcode = instruction->opcode;
  const struct ta_mark first = ta_register_mark(path, instruction->first);
  if (opcode == 0x89)
    store(search, path, instruction, 0, first);
  else if (opcode == 0x8b)
    ta_mark_register(path, instruction->first, load(search, path, instruction, 0));
  else if (opcode == 0x8d)
    ta_mark_register(path, instruction->first,
                     either(ta_register_mark(path, instruction->base),
                            instruction->scaled ? (struct ta_mark){0}
                                                : ta_register_mark(path, instruction->index)));
  else if (opcode == 0x01 && !instruction->in_memory)
    ta_mark_register(path, instruction->second,
                     either(first, ta_register_mark(path, instruction->second)));
  else if (opcode == 0x03 || (opcode & ~0xfU) == TA_ESCAPED + 0x40) /* add, or cmov */
    ta_mark_register(path, instruction->first, either(first, load(search, path, instruction, 0)));
  else
    return (opcode == 0x81 || opcode == 0x83) && (instruction->first & 7) == 0; /* add */
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTED_HELPERS bounds it
static bool step(struct ta_walk *walk, struct ta_path *path,
                 const struct ta_instruction *instruction, void *context) {
  (void)walk;
  const struct search *search = context;
  const unsigned opcode = instruction->opcode;
  const uintptr_t target = path->pc + (uintptr_t)instruction->constant;
  const int operation = opcode == 0xff ? instruction->first & 7 : -1;
  const bool jumps = opcode == 0xe9 || opcode == 0xeb;
  if (opcode == 0xc3 || opcode == 0xcc || opcode == TA_ESCAPED + 0x0b)
    return false;
  if (opcode == 0xe8 || (jumps && !is_c_code(target)))
    call(search, path, target);
  else if (operation == 2 || operation == 4)
    call(search, path, 0);
  else if (!jumps && !follow_vector(search, path, instruction) &&
           !(instruction->wide && follow_word(search, path, instruction)))
    ta_unmark_written(path, instruction);
  /* A call that never returns may be the last instruction of its function. */
  return operation != 4 && (opcode != 0xe8 || ta_trace_is_one_function(path->pc - 1, path->pc));
}

/* Whether the function starts with `push %rbp; mov %rsp, %rbp`, perhaps after endbr64. */
static bool has_frame_pointer(const uint8_t *function) {
  return memmem(function, 8, "\x55\x48\x89\xe5", 4) != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_NESTED_HELPERS bounds it
static void search_from(struct search search, uintptr_t function, const struct ta_path *path) {
  struct ta_walk walk = {.steps_left = MOST_STEPS};
  search.has_frame_pointer = has_frame_pointer((const uint8_t *)function);
  ta_walk_add(&walk, path, path->pc);
  ta_walk_run(&walk, step, is_c_code, &search);
}

struct ta_escape ta_flow_of_word(uintptr_t function, uintptr_t start, struct ta_source source) {
  struct ta_escape escape = {0};
  const uint64_t marked = source.place == TA_IN_ARGUMENT ? ta_bit(arguments[source.number])
                          : source.place == TA_IN_RESULT ? ta_bit(TA_RAX)
                                                         : argument_registers;
  if (function != 0 && is_c_code(function))
    search_from((struct search){.source = source, .escape = &escape}, function,
                &(struct ta_path){.pc = start, .marked = marked, .exact = marked});
  return escape;
}
