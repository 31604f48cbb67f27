/* The 16 maxima of a node, examined at once. This is the allocator's only machine-specific code. */
#ifndef TREEALLOC_ALLOC_KEYS_H
#define TREEALLOC_ALLOC_KEYS_H

#include "alloc/radix.h"

/* A size as the nodes hold it. Holes of 16 GiB and more share the highest key. */
static inline int32_t ta_key(size_t words) {
  return words < INT32_MAX ? (int32_t)words : INT32_MAX;
}

/* The caller can then store the key of `skipped`. Storing it first would stall the wide loads. */
static inline int32_t ta_keys_max_but(const int32_t keys[TA_FANOUT], unsigned skipped) {
  int32_t largest = 0;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++) {
    const int32_t key = keys[slot] & -(int32_t)(slot != skipped);
    largest = key > largest ? key : largest;
  }
  return largest;
}

static inline int32_t ta_keys_max(const int32_t keys[TA_FANOUT]) {
  return ta_keys_max_but(keys, TA_FANOUT);
}

#ifdef __SSE2__
#include <emmintrin.h>

/* Bit s of the result says that keys[s] >= key, for a positive key. */
static inline unsigned ta_keys_at_least(const int32_t keys[TA_FANOUT], int32_t key) {
  const __m128i below = _mm_set1_epi32(key - 1);
  const __m128i *quads = (const __m128i *)keys;
  const __m128i low = _mm_packs_epi32(_mm_cmpgt_epi32(_mm_loadu_si128(quads), below),
                                      _mm_cmpgt_epi32(_mm_loadu_si128(quads + 1), below));
  const __m128i high = _mm_packs_epi32(_mm_cmpgt_epi32(_mm_loadu_si128(quads + 2), below),
                                       _mm_cmpgt_epi32(_mm_loadu_si128(quads + 3), below));
  return (unsigned)_mm_movemask_epi8(_mm_packs_epi16(low, high));
}
#else
static inline unsigned ta_keys_at_least(const int32_t keys[TA_FANOUT], int32_t key) {
  unsigned slots = 0;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++)
    slots |= (unsigned)(keys[slot] >= key) << slot;
  return slots;
}
#endif

#endif
