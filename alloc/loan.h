/* A loan of the bump region to OCaml 4's copier, which cuts many blocks from it in a row. Each then
 * costs one addition, because the region's header and the heap's figures wait until the loan ends.
 * Meanwhile the heap cannot be walked, and only its buckets may be used. */
#ifndef TREEALLOC_ALLOC_LOAN_H
#define TREEALLOC_ALLOC_LOAN_H

#include "alloc/heap.h"

struct ta_loan {
  ta_word *next;
  uintptr_t limit; /* no block ends above it, so that a hole is left */
};

static inline struct ta_loan ta_heap_lend(const struct ta_heap *heap) {
  if (heap->bump_words == 0)
    return (struct ta_loan){heap->bump, 0};
  return (struct ta_loan){heap->bump,
                          (uintptr_t)(heap->bump + heap->bump_words - TA_MIN_HOLE_WORDS)};
}

/* As ta_heap_bump, for at most TA_BUMP_WORDS. False means that the region is too small. */
static inline __attribute__((always_inline)) bool ta_loan_bump(struct ta_loan *loan, size_t words,
                                                               ta_word **block) {
  *block = loan->next;
  if (__builtin_expect((uintptr_t)*block + words * sizeof(ta_word) > loan->limit, 0))
    return false;
  loan->next += words;
  __builtin_prefetch(*block + TA_REUSE_AHEAD_WORDS, 1);
  return true;
}

static inline void ta_heap_end_loan(struct ta_heap *heap, struct ta_loan loan) {
  if (loan.next == heap->bump)
    return;
  const size_t used_words = (size_t)(loan.next - heap->bump);
  heap->free_words -= used_words;
  heap->bump_words -= used_words;
  heap->bump = loan.next;
  *heap->bump = ta_holes_header(&heap->holes, heap->bump_words);
}

#endif
