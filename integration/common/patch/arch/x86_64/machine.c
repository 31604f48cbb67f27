#include "integration/common/patch/machine.h"

#include <string.h>

/* Both take a signed 32-bit distance from the end of the instruction. */
enum { CALL = 0xe8, JUMP = 0xe9, BRANCH_BYTES = 5 };

const size_t ta_branch_reach_bytes = INT32_MAX;

uintptr_t ta_branch_target(const uint8_t *branch) {
  int32_t distance = 0;
  memcpy(&distance, branch + 1, sizeof distance);
  return (uintptr_t)branch + BRANCH_BYTES + (uintptr_t)(intptr_t)distance;
}

uint8_t *ta_next_branch(uint8_t *from, const uint8_t *end, uintptr_t low, uintptr_t high) {
  for (; from + BRANCH_BYTES <= end; from++)
    if ((*from == CALL || *from == JUMP) && ta_branch_target(from) - low < high - low)
      return from;
  return NULL;
}

void ta_branch_retarget(uint8_t *branch, const uint8_t *target) {
  const int32_t distance = (int32_t)((uintptr_t)target - (uintptr_t)branch - BRANCH_BYTES);
  memcpy(branch + 1, &distance, sizeof distance);
}

/* With -fcf-protection a function starts with endbr64, which an indirect call has to find there. */
static size_t landing_bytes(const uint8_t *function) {
  static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
  return memcmp(function, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
}

size_t ta_entry_jump_bytes(const uint8_t *function) {
  return landing_bytes(function) + BRANCH_BYTES;
}

bool ta_may_end_within_entry_jump(const uint8_t *function) {
  /* Each instruction that is shorter than the jump and can end a function has one of these bytes:
   * the returns, the short and the indirect jumps and calls, and the traps. */
  static const uint8_t endings[] = {0xc3, 0xc2, 0xeb, 0xff, 0xcc, 0x0b};
  const uint8_t *const code = function + landing_bytes(function);
  for (size_t i = 0; i < BRANCH_BYTES - 1; i++)
    if (memchr(endings, code[i], sizeof endings) != NULL)
      return true;
  return false;
}

void ta_write_entry_jump(uint8_t *function, const uint8_t *target) {
  uint8_t *const jump = function + landing_bytes(function);
  *jump = JUMP;
  ta_branch_retarget(jump, target);
}

void ta_write_far_jump(uint8_t *place, uintptr_t target) {
  static const uint8_t jump_through_next_word[] = {0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc};
  memcpy(place, jump_through_next_word, sizeof jump_through_next_word);
  memcpy(place + sizeof jump_through_next_word, &target, sizeof target);
}
