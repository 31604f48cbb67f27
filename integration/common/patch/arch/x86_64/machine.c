#include "integration/common/patch/machine.h"

#include <emmintrin.h>
#include <string.h>

/* Both take a signed 32-bit distance from the end of the instruction. */
enum { CALL = 0xe8, JUMP = 0xe9, BRANCH_BYTES = 5 };

enum { WINDOW_BYTES = 64 };

const size_t ta_branch_reach_bytes = INT32_MAX;

const uint8_t *ta_branch_end(const uint8_t *branch) {
  return branch + BRANCH_BYTES;
}

uintptr_t ta_branch_target(const uint8_t *branch) {
  int32_t distance = 0;
  memcpy(&distance, branch + 1, sizeof distance);
  return (uintptr_t)branch + BRANCH_BYTES + (uintptr_t)(intptr_t)distance;
}

/* Bit i says that byte i of the WINDOW_BYTES at `code` is CALL or JUMP. */
static uint64_t opcodes_in_window(const uint8_t *code) {
  uint64_t found = 0;
  for (size_t offset = 0; offset < WINDOW_BYTES; offset += sizeof(__m128i)) {
    const __m128i bytes = _mm_load_si128((const __m128i *)(code + offset));
    const __m128i matches = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)CALL)),
                                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)JUMP)));
    found |= (uint64_t)(unsigned)_mm_movemask_epi8(matches) << offset;
  }
  return found;
}

/* Every process under `treealloc run` pays for this search, so it reads a window at a time. */
void ta_find_branches(uint8_t *start, const uint8_t *end, uintptr_t low, uintptr_t high,
                      void (*visit)(uint8_t *branch, void *context), void *context) {
  /* An aligned window lies within one page, so all of it can be read. */
  for (uint8_t *window = start - (uintptr_t)start % WINDOW_BYTES; window < end;
       window += WINDOW_BYTES)
    for (uint64_t found = opcodes_in_window(window); found != 0; found &= found - 1) {
      uint8_t *const branch = window + __builtin_ctzll(found);
      if (branch >= start && end - branch >= BRANCH_BYTES &&
          ta_branch_target(branch) - low < high - low)
        visit(branch, context);
    }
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
