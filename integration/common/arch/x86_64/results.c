/* ta_flow_of_result and ta_flow_takes_for_block, for the code that ocamlopt emits.
 *
 * The lowest bit of a value says whether it is an integer. To make a value of a raw number, code
 * must shift it, which loses that bit, or box it. So if the result's lowest bit reaches a place
 * that only a value may occupy, the result is a value. Here a register is marked if its lowest bit
 * depends on the result's. */
#include "integration/common/arch/flow.h"

#include "integration/common/arch/machine.h"
#include "integration/common/arch/x86_64/paths.h"
#include "integration/common/checker/code.h"
#include "integration/common/family.h"

enum { MOST_STEPS = 600, MOST_FIELD_OFFSET = 4096 };

/* What `n - 1` adds to a tagged integer. */
enum { MINUS_ONE = -2 };

static const struct ta_mark unmarked = {0};

static bool is_slot(const struct ta_instruction *instruction) {
  return instruction->base == TA_RSP && instruction->index == TA_NO_REGISTER;
}

static struct ta_mark second_mark(const struct ta_path *path,
                                  const struct ta_instruction *instruction) {
  return is_slot(instruction) ? ta_slot_mark(path, path->stack + instruction->offset)
                              : ta_register_mark(path, instruction->second);
}

static void mark_second(struct ta_path *path, const struct ta_instruction *instruction,
                        struct ta_mark mark) {
  if (is_slot(instruction))
    ta_mark_slot(path, path->stack + instruction->offset, mark);
  else
    ta_mark_register(path, instruction->second, mark);
}

/* The mark of a sum or a difference. Two marked terms cancel. */
static struct ta_mark sum(struct ta_mark one, struct ta_mark other) {
  return (struct ta_mark){.marked = one.marked != other.marked};
}

/* A function's first argument and its result are in %rax, and are always values. Which other
 * registers are arguments shows only in the callee, by its reading them. The primitives that are
 * called through caml_c_call, which is the checker's, take values too. */
static bool call(struct ta_walk *walk, struct ta_path *path, uintptr_t target,
                 struct ta_result_use *use) {
  if (target == 0)
    use->as_value |= ta_has(path->marked, TA_RAX);
  else if (target == (uintptr_t)caml_modify || target == (uintptr_t)caml_initialize)
    use->as_value |= ta_has(path->marked, TA_RSI);
  else if (ta_is_checker_code(target) && path->names_primitive)
    use->as_value |= ta_has(path->marked, TA_RDI);
  else if (ta_is_ocaml_code(target))
    ta_walk_add(walk, &(struct ta_path){.marked = path->marked, .in_callee = true}, target);
  else if (ta_is_runtime_code(target) ? !ta_is_checker_code(target)
                                      : ta_is_linker_table((const uint8_t *)target))
    return false; /* It may be one of those that never return, with other code after the call. */
  path->marked = path->exact = path->young = path->scanned = 0;
  path->names_primitive = false;
  return path->slot_count != 0;
}

static void load_address(struct ta_path *path, const struct ta_instruction *instruction,
                         struct ta_result_use *use) {
  const struct ta_mark base = ta_register_mark(path, instruction->base);
  const struct ta_mark index =
      instruction->scaled ? unmarked : ta_register_mark(path, instruction->index);
  const bool young = instruction->base == TA_R15 || ta_has(path->young, instruction->base);
  const bool adds_two = instruction->index != TA_NO_REGISTER && !instruction->scaled;
  use->as_integer |= adds_two && base.exact != index.exact && instruction->offset == -1 &&
                     instruction->base != instruction->index;
  use->as_integer |=
      base.exact && instruction->index == TA_NO_REGISTER && instruction->offset == MINUS_ONE;
  if (instruction->relative && instruction->first == TA_RAX)
    path->names_primitive = ta_is_runtime_code(path->pc + (uintptr_t)instruction->offset);
  ta_mark_register(path, instruction->first, sum(base, index));
  path->young |= young ? ta_bit(instruction->first) : 0;
  path->scanned |= instruction->relative ? ta_bit(instruction->first) : 0;
}

/* Whether the code at `pc` asks only if two operands were equal. A `match` on an untagged result
 * may compare that with 1 too, but then it branches three ways. */
static bool tests_equality(uintptr_t pc) {
  const struct ta_instruction next = ta_decode((const uint8_t *)pc);
  const bool sets = (next.opcode & ~0xfU) == TA_ESCAPED + 0x90;
  return (ta_is_branch(next.opcode) || sets) && (next.opcode & 0xe) == 4 &&
         !ta_is_branch(ta_decode((const uint8_t *)pc + next.bytes).opcode);
}

/* Addition, subtraction or comparison with a constant. Returns false for the other operations. */
static bool with_constant(struct ta_path *path, const struct ta_instruction *instruction,
                          struct ta_result_use *use) {
  enum { ADD = 0, SUBTRACT = 5, COMPARE = 7 };
  const int operation = instruction->first & 7;
  const struct ta_mark mark = second_mark(path, instruction);
  use->as_integer |= mark.exact && operation == ADD && instruction->constant == MINUS_ONE;
  if (operation == COMPARE)
    use->as_integer |= mark.exact && instruction->constant == Val_false && tests_equality(path->pc);
  else if (operation != ADD && operation != SUBTRACT)
    return false;
  else if (instruction->second == TA_RSP)
    path->stack += operation == ADD ? instruction->constant : -instruction->constant;
  else
    mark_second(path, instruction, sum(mark, unmarked));
  return true;
}

/* A sum of two tagged integers has one tag too many, and a difference one too few. The next
 * instruction then mends that, with `dec` or `inc`. */
static bool mends_tag(uintptr_t pc, const struct ta_instruction *arithmetic) {
  const struct ta_instruction next = ta_decode((const uint8_t *)pc);
  const int target = (arithmetic->opcode & 2) != 0 ? arithmetic->first : arithmetic->second;
  return next.opcode == 0xff && next.wide && next.second == target && !next.in_memory &&
         (next.first & 7) == (arithmetic->opcode < 0x28);
}

/* Whether the instruction uses the result as the address of a block. An untagged index may stand
 * in either place of an address whose parts are not scaled. */
static bool follows_result(const struct ta_path *path, const struct ta_instruction *instruction) {
  return instruction->in_memory && ta_has(path->exact, instruction->base) &&
         (instruction->index == TA_NO_REGISTER || instruction->scaled) &&
         instruction->offset >= -8 && instruction->offset < MOST_FIELD_OFFSET &&
         instruction->opcode != 0x8d && instruction->opcode != TA_ESCAPED + 0x1f;
}

/* Follows the instructions on whole words that keep the lowest bit. Returns false for any other. */
static bool follow(struct ta_path *path, const struct ta_instruction *instruction,
                   struct ta_result_use *use) {
  const struct ta_mark first = ta_register_mark(path, instruction->first);
  const struct ta_mark second = second_mark(path, instruction);
  const bool in_field = instruction->in_memory && instruction->index == TA_NO_REGISTER;
  switch (instruction->opcode) {
  case 0x89: /* mov first, second */
    use->as_value |=
        first.marked && (path->in_callee || (in_field && ta_has(path->scanned, instruction->base)));
    mark_second(path, instruction, first);
    return true;
  case 0x8b: /* mov second, first */
    ta_mark_register(path, instruction->first, second);
    return true;
  case 0x8d:
    load_address(path, instruction, use);
    return true;
  case 0x01: /* add or sub first, second */
  case 0x29:
    use->as_integer |= first.exact != second.exact && mends_tag(path->pc, instruction);
    mark_second(path, instruction, sum(first, second));
    return true;
  case 0x03: /* add or sub second, first */
  case 0x2b:
    use->as_integer |= first.exact != second.exact && mends_tag(path->pc, instruction);
    ta_mark_register(path, instruction->first, sum(first, second));
    return true;
  case 0x81:
  case 0x83:
    return with_constant(path, instruction, use);
  case 0xff: /* inc or dec */
    mark_second(path, instruction,
                (instruction->first & 7) <= 1 ? sum(second, unmarked) : unmarked);
    return true;
  case 0xc7: /* mov constant, second: perhaps the header of a new block */
    if (in_field && instruction->offset == -8 && ta_has(path->young, instruction->base) &&
        (instruction->constant & 0xff) < No_scan_tag)
      path->scanned |= ta_bit(instruction->base);
    return false;
  case 0xd1: /* a shift by one, of which `sar` removes a tag */
    use->as_integer |= second.exact && (instruction->first & 7) == 7;
    return false;
  default:
    return false;
  }
}

static bool step(struct ta_walk *walk, struct ta_path *path,
                 const struct ta_instruction *instruction, void *context) {
  struct ta_result_use *use = context;
  const unsigned opcode = instruction->opcode;
  const int operation = opcode == 0xff ? instruction->first & 7 : -1;
  use->as_value |= follows_result(path, instruction);
  if (use->as_value || (path->marked == 0 && path->slot_count == 0) || operation == 4)
    return false;
  if (opcode == 0xc3) {
    use->as_value |= ta_has(path->marked, TA_RAX);
    return false;
  }
  if (opcode == 0xe8)
    return call(walk, path, path->pc + (uintptr_t)instruction->constant, use);
  /* An indirect call through a table in static data is to C code, and any other is of a closure. */
  if (operation == 2)
    return !instruction->relative && call(walk, path, 0, use);
  if (opcode == 0xe9 || opcode == 0xeb)
    return true;
  if ((opcode & ~7U) == 0x50 || operation == 6) {
    ta_mark_slot(path, path->stack -= 8, unmarked);
  } else if ((opcode & ~7U) == 0x58 || opcode == 0x8f) {
    ta_mark_slot(path, (path->stack += 8) - 8, unmarked);
    ta_mark_register(path, instruction->second, unmarked);
  } else if (!instruction->wide || !follow(path, instruction, use)) {
    ta_unmark_written(path, instruction);
    if (is_slot(instruction))
      mark_second(path, instruction, unmarked);
  }
  /* The stack pointer is loaded to raise an exception, and on OCaml 5 to call C code. */
  if ((opcode == 0x8b && instruction->first == TA_RSP) ||
      (opcode == 0x89 && instruction->second == TA_RSP))
    path->slot_count = 0;
  return true;
}

static void walk_from(uintptr_t return_address, ta_step *each, void *context) {
  struct ta_walk walk = {.steps_left = MOST_STEPS};
  const struct ta_path path = {.marked = ta_bit(TA_RAX), .exact = ta_bit(TA_RAX)};
  if (ta_is_ocaml_code(return_address))
    ta_walk_add(&walk, &path, return_address);
  ta_walk_run(&walk, each, ta_is_ocaml_code, context);
}

struct ta_result_use ta_flow_of_result(uintptr_t return_address) {
  struct ta_result_use use = {0};
  walk_from(return_address, step, &use);
  return use;
}

/* A path ends at any `test` with a constant. One that enters a callee keeps the exact marks. */
static bool step_to_read(struct ta_walk *walk, struct ta_path *path,
                         const struct ta_instruction *instruction, void *context) {
  bool *reads = context;
  const unsigned opcode = instruction->opcode;
  const uintptr_t target = path->pc + (uintptr_t)instruction->constant;
  *reads |= follows_result(path, instruction);
  if (*reads || opcode == 0xa8 || opcode == 0xa9 ||
      ((opcode == 0xf6 || opcode == 0xf7) && (instruction->first & 7) == 0))
    return false;
  if (opcode == 0xe8 && ta_is_ocaml_code(target))
    ta_walk_add(walk, &(struct ta_path){.marked = path->exact, .exact = path->exact}, target);
  return step(walk, path, instruction, &(struct ta_result_use){0});
}

bool ta_flow_takes_for_block(uintptr_t return_address) {
  bool reads = false;
  walk_from(return_address, step_to_read, &reads);
  return reads;
}
