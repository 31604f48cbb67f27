/* Promotion with the allocator inlined: copies what the roots and the remembered set reach, before
 * the runtime's minor collector looks. That then finds little left, and deals with ephemerons,
 * finalisers and the profiler as usual.
 *
 * The two copiers can share a collection because both mark a moved block in the same way: its
 * header becomes 0, and its field 0 the new address. Each keeps its own list of blocks to scan.
 */
#include "alloc/loan.h"
#include "integration/common/tree/copying.h"
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/fresh.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED void treealloc_promote_roots(void);
TA_SHARED void treealloc_promote_root(value root, value *place);

_Static_assert(TA_BUMP_WORDS == Whsize_wosize(Max_young_wosize), "promotion can always bump");

#define INLINE static inline __attribute__((always_inline))

/* What stays the same for a whole collection, and what it has done. */
struct copier {
  uintptr_t young_start, young_half_bytes;
  uintptr_t black_from;
  uint64_t blocks;
  size_t words;
  struct ta_loan loan; /* it ends for each call that may use the heap */
};

INLINE bool is_young(const struct copier *copier, ta_word word) {
  return ta_points_into(copier->young_start, copier->young_half_bytes, word);
}

static __attribute__((noinline)) ta_word *allocate_slowly(struct copier *copier, size_t words) {
  ta_heap_end_loan(&ta_backend.heap, copier->loan);
  ta_word *block = ta_chunks_allocate(words, TA_DENSE);
  if (block == NULL)
    caml_fatal_error("out of memory");
  copier->loan = ta_heap_lend(&ta_backend.heap);
  ta_signposts_follow(block, words);
  return block;
}

INLINE ta_word *allocate(struct copier *copier, size_t words) {
  ta_word *block = NULL;
  if (ta_heap_has_bucketed(&ta_backend.heap, words)) {
    block = ta_heap_take_bucketed(&ta_backend.heap, words);
    ta_signposts_follow(block, words);
  } else if (!ta_loan_bump(&copier->loan, words, &block)) {
    block = allocate_slowly(copier, words);
  }
  copier->blocks++;
  copier->words += words;
  return block;
}

/* Infix pointers and forced lazy values have rules of their own, which the runtime knows. */
static __attribute__((noinline)) void move_rare(struct copier *copier, ta_word *place,
                                                ta_word pointer) {
  ta_heap_end_loan(&ta_backend.heap, copier->loan);
  *place = pointer;
  caml_oldify_one((value)pointer, (value *)place);
  copier->loan = ta_heap_lend(&ta_backend.heap);
}

/* GCC would join this store to the next in a vector, from which later loads get their word late. */
INLINE void set_header(ta_word *block, ta_word header) {
  __atomic_store_n(block, header, __ATOMIC_RELAXED);
}

/* Moves the young block that `pointer` leads to, unless that is done, and updates `*place`. Returns
 * the new list of unscanned blocks: young ones, each linked through field 1 of its copy. */
INLINE ta_word *move(struct copier *copier, ta_word *unscanned, ta_word *place, ta_word pointer) {
  for (;;) {
    ta_word *const young = (ta_word *)pointer - 1;
    const ta_word header = young[0];
    const ta_word first_field = young[1];
    if (header == 0) {
      *place = first_field;
      return unscanned;
    }
    const uint8_t tag = (uint8_t)header;
    if (__builtin_expect(tag == Infix_tag || tag == Forward_tag, 0)) {
      move_rare(copier, place, pointer);
      return unscanned;
    }

    ta_prefetch_nearby(young);
    const size_t words = ta_words(header);
    ta_word *const block = allocate(copier, words);
    if (__builtin_expect(tag >= No_scan_tag, 0))
      ta_copy_rest(block, young, words);
    set_header(block,
               (header & ~(ta_word)TA_COLOUR_MASK) | ta_colour_at(block, copier->black_from));
    block[1] = first_field;
    set_header(young, 0);
    *place = young[1] = (ta_word)(block + 1);
    if (tag >= No_scan_tag)
      return unscanned;
    if (__builtin_expect(words > 2, 1)) {
      block[2] = (ta_word)unscanned;
      return young;
    }
    /* A block of one field has no room for a link, and needs none. */
    if (!is_young(copier, first_field))
      return unscanned;
    place = block + 1;
    pointer = first_field;
  }
}

/* Moves what the fields of unscanned blocks lead to. Field 0 has been copied; `field` goes through
 * the others of the young block, and `place` through those of its copy. */
INLINE void scan_pending(struct copier *copier, ta_word *unscanned) {
  while (unscanned != NULL) {
    const ta_word *field = unscanned + 2;
    ta_word *place = (ta_word *)unscanned[1];
    const ta_word *const end = place + Wosize_hd(place[-1]);
    unscanned = (ta_word *)place[1];
    if (is_young(copier, *place))
      unscanned = move(copier, unscanned, place, *place);
    place++;
    do {
      if (is_young(copier, *field))
        unscanned = move(copier, unscanned, place, *field);
      else
        *place = *field;
      field++;
    } while (++place < end);
  }
}

/* Promotes all that some fields reach. */
static __attribute__((noinline)) void promote(value *const *fields, size_t count) {
  const uintptr_t young_start = (uintptr_t)Caml_state->young_start;
  struct copier copier = {.young_start = young_start,
                          .young_half_bytes = ((uintptr_t)Caml_state->young_end - young_start) / 2,
                          .black_from = ta_black_from(),
                          .loan = ta_heap_lend(&ta_backend.heap)};
  for (size_t i = 0; i < count; i++) {
    ta_prefetch_remembered(fields + i, count - i);
    ta_word *const place = (ta_word *)fields[i];
    if (is_young(&copier, *place))
      scan_pending(&copier, move(&copier, NULL, place, *place));
  }
  ta_heap_end_loan(&ta_backend.heap, copier.loan);
  ta_account(copier.blocks, copier.words);
}

void treealloc_promote_root(value root, value *place) {
  if (*place != root)
    *place = root;
  promote(&place, 1);
}

void treealloc_promote_roots(void) {
  /* A hook may recognise a minor collection by its argument, so it gets the runtime's copier. */
  void (*const hook)(scanning_action) = caml_scan_roots_hook;
  caml_scan_roots_hook = NULL;
  caml_oldify_local_roots();
  caml_scan_roots_hook = hook;
  if (hook != NULL)
    hook(caml_oldify_one);

  struct caml_ref_table *const remembered = Caml_state->ref_table;
  promote(remembered->base, (size_t)(remembered->ptr - remembered->base));
  remembered->ptr = remembered->base;
}
