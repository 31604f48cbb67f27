/* The allocator's state, and its placement policy. A request is served by the first that applies:
 *
 *   1. below TA_LARGE_WORDS: the lowest hole in the bucket for its size;
 *   2. up to TA_BUMP_WORDS: the low end of the bump region;
 *   3. the low end of the lowest hole in the tree that fits;
 *   4. the low end of the lowest of the smallest bucketed holes that fit.
 *
 * Before step 3 the bump region goes back to the index, so that it competes like any hole. But if
 * it is of a bucket's size, and its leaf has a lower hole of that size, it becomes fragments. The
 * rest of the hole chosen in step 3 or 4 becomes the new bump region, unless the request is above
 * TA_BUMP_WORDS. A request is refused only if no hole fits, and then loses no free word.
 *
 * OCaml 5 keeps large blocks in a heap of their own. There a block above TA_LANDMARK_WORDS always
 * takes the lowest hole that fits, and the rest of it stays the bump region, since few small blocks
 * will scatter into it. If the last such block had the same size, a few fragments follow this one
 * (see padding_words in heap.c). After many of one size, of some pages each, a block may leave a
 * gap before it (see skip_to_step).
 */
#ifndef TREEALLOC_ALLOC_HEAP_H
#define TREEALLOC_ALLOC_HEAP_H

#include "alloc/holes.h"

/* The largest block that a minor collection promotes. */
enum { TA_BUMP_WORDS = 257 };

/* Padding aside, one request can turn this many free words into fragments: the old bump region, and
 * one word after the new block. */
enum { TA_MOST_LOST_WORDS = TA_LARGE_WORDS };

enum { TA_STEPPED_WORDS = 1024, TA_STEPPED_REPEATS = 32 };

struct ta_heap {
  size_t free_words; /* in holes, the bump region included; not in fragments */
  /* A hole outside the index. Its header is always valid: the heap is walked without notice. */
  ta_word *bump;
  size_t bump_words;    /* 0 when there is no bump region */
  ta_word *bump_origin; /* where the region began before it was cut */
  /* The sweeper's note of the last hole behind it, as the address of field 0, or 0. The host writes
   * it on stepping over a hole; when that hole is cut, we move the note to what remains. */
  uintptr_t *last_hole;
  size_t sweep_allowance; /* see sweep.h */
  uintptr_t prefetched;   /* the sweeper has prefetched the landmarks below this address */
  bool is_for_large;
  size_t latest_words; /* of the last large block, in such a heap */
  size_t repeats;      /* how many before it had the same size */
  struct ta_holes holes;
};

/* Holes are blue, until ta_holes_set_colour says otherwise. */
void ta_heap_init(struct ta_heap *heap, struct ta_node_source source, uintptr_t *last_hole);

/* Prepares the index for a chunk at any address. This is the only operation that needs memory, and
 * it returns false if there is none. The chunk's free space then comes by ta_heap_add_free. */
bool ta_heap_add_chunk(struct ta_heap *heap, const ta_word *chunk, size_t words);

/* Undoes ta_heap_add_chunk, for a chunk in which the allocator has no hole. */
void ta_heap_remove_chunk(struct ta_heap *heap, const ta_word *chunk, size_t words);

/* Makes `words` (one or more) of a chunk free. They are not joined to any hole beside them. */
void ta_heap_add_free(struct ta_heap *heap, ta_word *start, size_t words);

/* Takes a whole hole away from the allocator. */
void ta_heap_withdraw(struct ta_heap *heap, ta_word *hole);

/* Moves every chunk and hole of `other` into `heap`, and leaves `other` empty. The two share no
 * leaf of the index, and ta_radix_align has succeeded on them. Reads none of their memory. */
void ta_heap_absorb(struct ta_heap *heap, struct ta_heap *other);

/* Forgets all free space without touching the heap, as a compaction needs. */
void ta_heap_reset(struct ta_heap *heap);

/* Puts the bump region, if there is one, back in the index. */
void ta_heap_close_bump(struct ta_heap *heap);

/* Returns the place for the header of a block of `words` (two or more), or NULL. The caller writes
 * the header before anything else looks at the heap. O(log n). */
ta_word *ta_heap_allocate(struct ta_heap *heap, size_t words);

/* Whether step 1 of the policy applies. */
static inline bool ta_heap_has_bucketed(const struct ta_heap *heap, size_t words) {
  return words < TA_LARGE_WORDS && heap->holes.buckets.lowest[words] != NULL;
}

/* That step, for a size that has no lane. */
static inline ta_word *ta_heap_take_bucketed(struct ta_heap *heap, size_t words) {
  heap->free_words -= words;
  return ta_buckets_take(&heap->holes.buckets, words);
}

/* Step 2 of the policy, if it leaves a hole; otherwise NULL. */
static inline ta_word *ta_heap_bump(struct ta_heap *heap, size_t words) {
  if (words > TA_BUMP_WORDS || words + TA_MIN_HOLE_WORDS > heap->bump_words)
    return NULL;
  ta_word *block = heap->bump;
  __builtin_prefetch(block + TA_REUSE_AHEAD_WORDS, 1);
  const size_t rest_words = heap->bump_words - words;
  heap->free_words -= words;
  heap->bump = block + words;
  heap->bump_words = rest_words;
  block[words] = ta_holes_header(&heap->holes, rest_words);
  return block;
}

/* The common cases of ta_heap_allocate, for inlining, and for a size that has no lane. NULL only
 * means that ta_heap_allocate has to be called. */
static inline ta_word *ta_heap_allocate_quickly(struct ta_heap *heap, size_t words) {
  return ta_heap_has_bucketed(heap, words) ? ta_heap_take_bucketed(heap, words)
                                           : ta_heap_bump(heap, words);
}

#endif
