/* Sweeping for OCaml 5, which leaves live headers as they are: one leaf of the index at a time.
 *
 * Whether the next block is dead is as hard to predict as a program's data, and a wrong guess costs
 * the processor more than all the rest of the step. So the sweeper makes two passes, and neither
 * branches on that. The first notes the *edges*, where a run of free space starts or ends. The
 * second makes a hole of each run, and the leaf's buckets anew:
 *
 *    before   | live | dead | hole | dead | live | live |f| dead | live | dead |
 *    edges           ^                    ^             ^        ^      ^
 *    after    | live |        hole        | live | live |  hole  | live | hole |
 *
 * survey.h has the first pass.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_SWEEPER_H
#define TREEALLOC_ALLOC_DOMAINS_SWEEPER_H

#include "alloc/sweep.h"

/* What a sweep has met. Sizes include headers. */
struct ta_swept {
  size_t live_words;
  size_t dead_words, dead_blocks;
};

/* Sweeps every header from `cursor` to the end of its leaf, adds to `swept`, and returns the next
 * header, which a block that crosses that end puts beyond it. Blocks of the colour `dead` are dead,
 * and so is any header without fields. Needs no memory. Each finaliser runs once, during the
 * first pass: the headers tile the heap then, but a finaliser must not allocate in it or sweep it.
 *
 * Free space at `cursor` is joined to the hole that ends there, if *heap->last_hole is a note of
 * that hole or of one that it is the rest of. The call leaves a note of the free space that ends at
 * its result, or 0. */
ta_word *ta_sweep_leaf(struct ta_heap *heap, ta_word *cursor, enum ta_colour dead,
                       struct ta_swept *swept);

/* Takes the hole that ends at `cursor` out of the index, and returns its header, or else `cursor`.
 * It goes by *heap->last_hole, as described above. */
ta_word *ta_take_hole_before(struct ta_heap *heap, ta_word *cursor);

/* Whether a sweep makes free space of what this header starts. */
static inline bool ta_is_free(ta_word header, enum ta_colour dead) {
  return ta_colour(header) == dead || ta_words(header) == 1 || ta_is_unmarkable_hole(header);
}

/* The header after a block of `words`, for a walk through the heap. Prefetches those further on. */
static inline __attribute__((always_inline)) ta_word *ta_step_over(ta_word *block, size_t words) {
  /* Among blocks of several cache lines, one prefetch would seldom hit. Larger ones have landmarks.
   */
  if (__builtin_expect(words <= TA_LARGE_WORDS, 1))
    __builtin_prefetch(block + TA_SWEEP_AHEAD_WORDS);
  else if (words <= TA_LANDMARK_WORDS)
    for (size_t offset = 0; offset < words; offset += TA_LINE_WORDS)
      __builtin_prefetch(block + TA_SWEEP_AHEAD_WORDS + offset);
  return block + words;
}

#endif
