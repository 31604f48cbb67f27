/* Signposts: a small hole says where a later one of its bucket is, so that it can be prefetched.
 *
 * A link leads only to the next hole. Where the holes of one size lie far apart, taking them would
 * therefore wait for memory at each. So a sweeper that makes holes one by one also notes, in field
 * 1 of each, the distance to the one that it makes TA_SIGNPOST_HOLES later. Lanes do that job on
 * OCaml 5.
 *
 * What a signpost points to is only ever prefetched, so one that is missing or stale costs time and
 * nothing else.
 */
#ifndef TREEALLOC_ALLOC_SIGNPOSTS_H
#define TREEALLOC_ALLOC_SIGNPOSTS_H

#include "alloc/bounds.h"
#include "alloc/radix.h"

#include <string.h>

enum { TA_SIGNPOST_HOLES = 8, TA_SIGNPOST_WORD = 2 };

/* The latest holes of each size, which have no signpost yet. It starts all zero. */
struct ta_signposts {
  uint32_t counts[TA_LARGE_WORDS];
  ta_word *holes[TA_LARGE_WORDS][TA_SIGNPOST_HOLES];
};

/* Call it as each sweep begins. Once a hole has been added, no block may move, and no chunk leave
 * the heap, unless this is called before the next is added. */
static inline void ta_signposts_forget(struct ta_signposts *signposts) {
  memset(signposts->counts, 0, sizeof signposts->counts);
}

/* Notes what the sweeper has just made free: a hole of any size, or a fragment. */
static inline void ta_signposts_add(struct ta_signposts *signposts, ta_word *hole) {
  const size_t words = ta_words(*hole);
  if (words <= TA_SIGNPOST_WORD || words >= TA_LARGE_WORDS)
    return;
  const uint32_t count = signposts->counts[words]++;
  ta_word **const earlier = &signposts->holes[words][count % TA_SIGNPOST_HOLES];
  /* That hole may since have grown or been used, but until the next sweep a header starts there. */
  if (count >= TA_SIGNPOST_HOLES && **earlier == *hole)
    (*earlier)[TA_SIGNPOST_WORD] = (ta_word)(hole - *earlier);
  *earlier = hole;
}

/* For a new block that has not been written yet. If its hole had no signpost, the prefetch is of no
 * use. Only 16 bits are read, so that it still stays nearby. */
static inline __attribute__((always_inline)) void ta_signposts_follow(const ta_word *block,
                                                                      size_t words) {
  const size_t word = ta_smaller(TA_SIGNPOST_WORD, words - 1); /* a block of two has no word 2 */
  __builtin_prefetch(block + (uint16_t)block[word], 1);
}

#endif
