/* What the checks of one heap share: a bit for each word, and the way to describe a violation.
 *
 * The bits are what makes a pointer safe to follow. The check of blocks sets one at the header of
 * each live block and, over the tree, of each hole. The check of the index clears a hole's bit on
 * meeting it, which also ends any cycle. The check of fields then finds the live blocks alone.
 */
#ifndef TREEALLOC_CHECKER_INVARIANTS_SCAN_H
#define TREEALLOC_CHECKER_INVARIANTS_SCAN_H

#include "checker/invariants/invariants.h"

/* The runtime's tags. */
enum { TA_CLOSURE_TAG = 247 };

struct ta_span {
  uintptr_t start;
  size_t bytes;
  uint64_t *bits;
  bool *points_outside; /* for each word of `bits`: whether a block there points out of the heap */
};

struct ta_scan {
  const struct ta_heap_view *view;
  struct ta_violation
      *violation;        /* NULL in a quiet scan, which only finds out if the heap is sound */
  struct ta_span *spans; /* one for each chunk */
  size_t holes;
  bool sound;
};

/* Makes a ta_scan of the view's chunks, and has `check` set its `sound`. If the view has a `run`,
 * the first scan is a quiet one through that, and a second is made only to describe a violation. */
enum ta_verdict ta_scan_heap(const struct ta_heap_view *view, void (*check)(void *scan),
                             struct ta_violation *violation);

/* Each of these returns false once it has described a violation. They run in this order. */
bool ta_check_blocks(struct ta_scan *scan);
bool ta_check_index(struct ta_scan *scan, enum ta_colour hole_colour);
bool ta_check_fields(struct ta_scan *scan);

/* Calls the view's `outside` for each live field that points out of the heap. A quiet scan may
 * not call it, and only notes where such fields are; so this follows one that found no
 * violation. */
void ta_show_outside_fields(const struct ta_scan *scan);

/* Describes a violation at any address, and returns false. */
__attribute__((cold, format(printf, 4, 5))) bool ta_scan_fail(const struct ta_scan *scan,
                                                              enum ta_invariant invariant,
                                                              const void *address,
                                                              const char *format, ...);

/* The block that holds `address`, or NULL, and the one before it. Walks a whole chunk. */
const ta_word *ta_scan_block_of(const struct ta_scan *scan, const void *address,
                                const ta_word **previous);

/* How many words of bits a chunk has. */
static inline size_t ta_groups(size_t words) {
  return (words + 63) / 64;
}

static inline bool ta_span_holds(const struct ta_span *span, uintptr_t address) {
  return address - span->start < span->bytes;
}

/* The chunk that holds `address`, or NULL. */
static inline const struct ta_span *ta_scan_span(const struct ta_scan *scan, uintptr_t address) {
  const struct ta_span *span = scan->spans;
  size_t count = scan->view->chunk_count;
  for (; count > 1; count -= count / 2)
    span += span[count / 2].start <= address ? count / 2 : 0;
  return count != 0 && ta_span_holds(span, address) ? span : NULL;
}

/* False for an address that is outside the chunk or not aligned. */
static inline bool ta_span_test(const struct ta_span *span, uintptr_t address) {
  const size_t word = (address - span->start) / sizeof(ta_word);
  return ta_span_holds(span, address) && address % sizeof(ta_word) == 0 &&
         (span->bits[word / 64] >> word % 64 & 1) != 0;
}

static inline void ta_span_flip(const struct ta_span *span, const ta_word *block) {
  const size_t word = (size_t)(block - (const ta_word *)span->start);
  span->bits[word / 64] ^= UINT64_C(1) << word % 64;
}

static inline enum ta_role ta_scan_role(const struct ta_scan *scan, const ta_word *block) {
  return scan->view->role == NULL ? TA_ORDINARY : scan->view->role(block);
}

static inline bool ta_scan_is_unswept(const struct ta_scan *scan, const ta_word *block) {
  return scan->view->phase == TA_SWEEPING && (uintptr_t)block >= (uintptr_t)scan->view->cursor;
}

#endif
