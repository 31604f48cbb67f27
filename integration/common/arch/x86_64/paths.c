#include "integration/common/arch/x86_64/paths.h"

struct ta_mark ta_register_mark(const struct ta_path *path, int number) {
  return (struct ta_mark){ta_has(path->marked, number), ta_has(path->exact, number)};
}

void ta_mark_register(struct ta_path *path, int number, struct ta_mark mark) {
  const uint64_t bit = number == TA_NO_REGISTER ? 0 : ta_bit(number);
  path->marked = (path->marked & ~bit) | (mark.marked ? bit : 0);
  path->exact = (path->exact & ~bit) | (mark.marked && mark.exact ? bit : 0);
  path->young &= ~bit;
  path->scanned &= ~bit;
}

struct ta_mark ta_slot_mark(const struct ta_path *path, int64_t place) {
  for (size_t i = 0; i < path->slot_count; i++)
    if (path->slots[i].place == place)
      return (struct ta_mark){true, path->slots[i].exact};
  return (struct ta_mark){0};
}

void ta_mark_slot(struct ta_path *path, int64_t place, struct ta_mark mark) {
  for (size_t i = path->slot_count; i-- > 0;)
    if (path->slots[i].place == place)
      path->slots[i] = path->slots[--path->slot_count];
  if (mark.marked && path->slot_count < TA_PATH_SLOTS)
    path->slots[path->slot_count++] = (struct ta_slot){place, mark.exact};
}

/* Whether the instruction only sets the flags, or does nothing. */
static bool writes_nothing(const struct ta_instruction *instruction) {
  const unsigned opcode = instruction->opcode;
  const int operation = instruction->first & 7;
  return (opcode >= 0x38 && opcode <= 0x3d) || opcode == 0x84 || opcode == 0x85 || opcode == 0xa8 ||
         opcode == 0xa9 || (opcode >= 0x80 && opcode <= 0x83 && operation == 7) ||
         ((opcode == 0xf6 || opcode == 0xf7) && operation == 0) ||
         (opcode == 0x90 && instruction->second == TA_RAX) || (opcode & ~7U) == 0x50 ||
         opcode == TA_ESCAPED + 0x1e || opcode == TA_ESCAPED + 0x1f;
}

/* Whether the first operand is a register that the instruction may write. */
static bool may_write_first(unsigned opcode) {
  if (opcode < 0x40)
    return (opcode & 2) != 0;
  if (opcode >= TA_ESCAPED)
    return (opcode & ~0xfU) != TA_ESCAPED + 0x90;
  return opcode == 0x63 || opcode == 0x69 || opcode == 0x6b || opcode == 0x86 || opcode == 0x87 ||
         opcode == 0x8a || opcode == 0x8b || opcode == 0x8d;
}

void ta_unmark_written(struct ta_path *path, const struct ta_instruction *instruction) {
  if (writes_nothing(instruction))
    return;
  const unsigned opcode = instruction->opcode;
  const bool has_operands = instruction->second != TA_NO_REGISTER || instruction->in_memory;
  const bool multiplies = (opcode == 0xf6 || opcode == 0xf7) && (instruction->first & 4) != 0;
  if (may_write_first(opcode))
    ta_mark_register(path, instruction->first, (struct ta_mark){0});
  if (!may_write_first(opcode) || opcode == 0x86 || opcode == 0x87 || opcode >= TA_ESCAPED)
    ta_mark_register(path, instruction->second, (struct ta_mark){0});
  if (!has_operands || multiplies || (opcode & ~7U) == 0x90) {
    ta_mark_register(path, TA_RAX, (struct ta_mark){0});
    ta_mark_register(path, TA_RDX, (struct ta_mark){0});
  }
}

void ta_walk_add(struct ta_walk *walk, const struct ta_path *path, uintptr_t pc) {
  for (size_t i = 0; i < walk->seen_count; i++)
    if (walk->seen[i] == pc)
      return;
  if (walk->waiting_count == TA_WAITING_PATHS || walk->seen_count == TA_SEEN_BRANCHES)
    return;
  walk->seen[walk->seen_count++] = pc;
  walk->waiting[walk->waiting_count] = *path;
  walk->waiting[walk->waiting_count++].pc = pc;
}

void ta_walk_run(struct ta_walk *walk, ta_step *step, bool (*may_enter)(uintptr_t pc),
                 void *context) {
  while (walk->waiting_count > 0) {
    struct ta_path path = walk->waiting[--walk->waiting_count];
    for (bool going = true; going && walk->steps_left > 0; walk->steps_left--) {
      const struct ta_instruction instruction = ta_decode((const uint8_t *)path.pc);
      const unsigned opcode = instruction.opcode;
      const bool branches = ta_is_branch(opcode);
      const bool jumps = opcode == 0xe9 || opcode == 0xeb;
      if (instruction.bytes == 0)
        break;
      path.pc += instruction.bytes;
      const uintptr_t target = path.pc + (uintptr_t)instruction.constant;
      going = branches || step(walk, &path, &instruction, context);
      if (going && (branches || jumps) && may_enter(target))
        ta_walk_add(walk, &path, target);
      going &= !jumps;
    }
  }
}
