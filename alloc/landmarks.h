/* Landmarks: where the headers of large blocks are, so that the sweeper can prefetch them.
 *
 * The sweeper learns where a header is only by reading the one before it. Among small blocks the
 * next is in the same cache line or close by. Among large ones every step would wait for memory.
 * So each leaf of the index notes, for each KiB, the cache line in which a large block starts.
 *
 * A landmark is only ever prefetched. One that is missing or stale costs time and nothing else.
 */
#ifndef TREEALLOC_ALLOC_LANDMARKS_H
#define TREEALLOC_ALLOC_LANDMARKS_H

#include "alloc/bounds.h"
#include "alloc/radix.h"

enum {
  TA_LANDMARK_WORDS = (1 << TA_STRETCH_LOG) / sizeof(ta_word), /* larger blocks get a landmark */
  TA_LINE_LOG = 6,
  TA_LINE_WORDS = (1 << TA_LINE_LOG) / sizeof(ta_word),
};

static inline unsigned ta_landmark_slot(const ta_word *block) {
  return (unsigned)((uintptr_t)block >> TA_STRETCH_LOG) % TA_STRETCHES;
}

static inline void ta_landmark_set(struct ta_radix *radix, const ta_word *block) {
  struct ta_node *const leaf = ta_radix_leaf(radix, block);
  leaf->landmarks |= UINT64_C(1) << ta_landmark_slot(block);
  leaf->landmark_line[ta_landmark_slot(block)] =
      (uint8_t)((uintptr_t)block % (1 << TA_STRETCH_LOG) >> TA_LINE_LOG);
}

static inline void ta_landmark_erase(struct ta_radix *radix, const ta_word *block) {
  ta_radix_leaf(radix, block)->landmarks &= ~(UINT64_C(1) << ta_landmark_slot(block));
}

/* Prefetches the large blocks' and large holes' headers in each leaf that has a landmark and
 * overlaps [start, end). */
void ta_landmarks_prefetch(const struct ta_radix *radix, uintptr_t start, uintptr_t end);

/* Prefetches for a sweeper at `cursor`, unless `*prefetched` says that this has been done. Where
 * blocks take half a leaf or more, finding their landmarks would cost more than the misses do. */
static inline void ta_landmarks_look_ahead(const struct ta_radix *radix, const ta_word *cursor,
                                           uintptr_t *prefetched) {
  const uintptr_t ahead_bytes = 2 * (uintptr_t)TA_LEAF_BYTES;
  const uintptr_t here = (uintptr_t)cursor & -(uintptr_t)TA_LEAF_BYTES;
  if (__builtin_expect(here + ahead_bytes <= *prefetched, 1))
    return;
  if (ta_words(ta_load_header(cursor)) >= TA_LEAF_WORDS / 2)
    return;
  const uintptr_t start = ta_larger(here, *prefetched);
  *prefetched = here + 2 * ahead_bytes;
  ta_landmarks_prefetch(radix, start, *prefetched);
}

#endif
