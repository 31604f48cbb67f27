/* What results.c and escapes.c share: a walk along the branches of machine code, which notes the
 * registers and stack slots that hold the word of interest. Those are called marked. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_PATHS_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_X86_64_PATHS_H

#include "integration/common/arch/x86_64/decode.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TA_PATH_SLOTS = 12, TA_WAITING_PATHS = 16, TA_SEEN_BRANCHES = 96 };

struct ta_path {
  uintptr_t pc;
  uint64_t marked; /* a bit for each register */
  uint64_t exact;  /* the marked ones that hold the word itself, and not one derived from it */
  int64_t stack;   /* the stack pointer, relative to where it was at the start */
  struct ta_slot {
    int64_t place;
    bool exact;
  } slots[TA_PATH_SLOTS];
  size_t slot_count;
  uint64_t young; /* the registers that point into a new block of the minor heap */
  /* For results.c: the registers that point to a block which the collector scans; whether the path
   * has entered another function; and whether the next external is a primitive of the runtime. */
  uint64_t scanned;
  bool in_callee, names_primitive;
};

struct ta_walk {
  struct ta_path waiting[TA_WAITING_PATHS];
  uintptr_t seen[TA_SEEN_BRANCHES];
  size_t waiting_count, seen_count;
  size_t steps_left;
};

static inline uint64_t ta_bit(int number) {
  return UINT64_C(1) << number;
}

static inline bool ta_has(uint64_t set, int number) {
  return (set & ta_bit(number)) != 0;
}

/* What is known of one operand. */
struct ta_mark {
  bool marked, exact;
};

static inline bool ta_is_branch(unsigned opcode) {
  return (opcode & ~0xfU) == 0x70 || (opcode & ~0xfU) == TA_ESCAPED + 0x80;
}

struct ta_mark ta_register_mark(const struct ta_path *path, int number);
void ta_mark_register(struct ta_path *path, int number, struct ta_mark mark);
struct ta_mark ta_slot_mark(const struct ta_path *path, int64_t place);
void ta_mark_slot(struct ta_path *path, int64_t place, struct ta_mark mark);

/* Unmarks every general register that the instruction may write. */
void ta_unmark_written(struct ta_path *path, const struct ta_instruction *instruction);

/* Adds a path that goes on from `pc`, unless one has started there before or there is no room. */
void ta_walk_add(struct ta_walk *walk, const struct ta_path *path, uintptr_t pc);

/* Runs `step` on each instruction of each path, with the path's `pc` already past it. A path ends
 * when `step` returns false, and at a jump. Direct jumps are followed if `may_enter` allows, and
 * conditional ones are not given to `step`. */
typedef bool ta_step(struct ta_walk *walk, struct ta_path *path,
                     const struct ta_instruction *instruction, void *context);
void ta_walk_run(struct ta_walk *walk, ta_step *step, bool (*may_enter)(uintptr_t pc),
                 void *context);

#endif
