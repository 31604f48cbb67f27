/* The words that the checker writes where the program must not, and the tests of them. Each is odd,
 * so a collector that scans one takes it for an integer.
 *
 *   | header | fields ... | filler header | canary ... |
 *                         '--------- red zone ---------'
 */
#ifndef TREEALLOC_CHECKER_PATTERNS_H
#define TREEALLOC_CHECKER_PATTERNS_H

#include "alloc/block.h"

#define TA_CANARY UINT64_C(0xcafec0dedbadf00d) /* fills a red zone */
#define TA_POISON UINT64_C(0xdeadb10cdeadb10d) /* fills a freed block in the quarantine */
#define TA_UNSET UINT64_C(0x0badf1e1d0badf11)  /* fills the fields that a stub has yet to set */

static inline void ta_fill(ta_word *start, size_t words, ta_word pattern) {
  size_t i = 0;
  for (; i + 4 <= words; i += 4)
    start[i] = start[i + 1] = start[i + 2] = start[i + 3] = pattern;
  for (; i < words; i++)
    start[i] = pattern;
}

/* The first of `words` that is not `pattern`, or NULL. */
static inline const ta_word *ta_first_other(const ta_word *start, size_t words, ta_word pattern) {
  size_t i = 0;
  while (i + 4 <= words && ((start[i] ^ pattern) | (start[i + 1] ^ pattern) |
                            (start[i + 2] ^ pattern) | (start[i + 3] ^ pattern)) == 0)
    i += 4;
  for (; i < words; i++)
    if (start[i] != pattern)
      return start + i;
  return NULL;
}

static inline void ta_zone_write(ta_word *zone, size_t words, enum ta_colour colour) {
  *zone = ta_header(words, colour, TA_ABSTRACT_TAG);
  ta_fill(zone + 1, words - 1, TA_CANARY);
}

static inline bool ta_is_filler_of(ta_word header, size_t words) {
  return header == ta_header(words, TA_WHITE, TA_ABSTRACT_TAG) ||
         header == ta_header(words, TA_BLACK, TA_ABSTRACT_TAG);
}

/* The first overwritten word of a red zone, or NULL. After Obj.truncate, a block's new zone
 * includes its old one. The old zone's header has to stay, because the marker may still step to
 * it, so such a header inside a zone is no damage. */
static inline const ta_word *ta_zone_damage(const ta_word *zone, size_t words) {
  if (!ta_is_filler_of(*zone, words))
    return zone;
  for (size_t i = 1; i < words; i++)
    if (zone[i] != TA_CANARY && !ta_is_filler_of(zone[i], words - i))
      return zone + i;
  return NULL;
}

/* The last word of a string if its padding is overwritten, or NULL. The padding is up to seven
 * zero bytes and then their number. */
static inline const ta_word *ta_padding_damage(const ta_word *block, size_t words) {
  const ta_word last = block[words - 1];
  const ta_word zeros = last >> 56;
  const bool intact = zeros < sizeof last && last >> (56 - 8 * zeros) == zeros << 8 * zeros;
  return intact ? NULL : block + words - 1;
}

/* Gives a string a valid padding again. If its last byte no longer tells its length, it becomes as
 * long as its block allows. */
static inline void ta_padding_mend(ta_word *block, size_t words) {
  const ta_word last = block[words - 1];
  const ta_word zeros = last >> 56 < sizeof last ? last >> 56 : 0;
  block[words - 1] = (last & ((UINT64_C(1) << (56 - 8 * zeros)) - 1)) | zeros << 56;
}

#endif
