/* Promotion with the allocator inlined: copies what the roots and the remembered set reach, before
 * the runtime's minor collector looks. That then finds little left, and deals with ephemerons,
 * finalisers and the profiler as usual.
 *
 * The two copiers can share a collection because both mark a moved block in the same way: its
 * header becomes 0, and its field 0 the new address. Each keeps its own list of blocks to scan.
 */
#include "integration/common/tree/copying.h"
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/fresh.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED void treealloc_promote_roots(void);
TA_SHARED void treealloc_promote_root(value root, value *place);

_Static_assert(TA_BUMP_WORDS == Whsize_wosize(Max_young_wosize), "promotion can always bump");

/* What stays the same for a whole collection, and what it has done, kept in registers. */
struct copier {
  uintptr_t young_start, young_half_bytes;
  uintptr_t black_from;
  uint64_t blocks;
  size_t words;
  ta_word *unscanned; /* moved young blocks, linked through their field 1 */
};

static inline struct copier start_copying(void) {
  const uintptr_t young_start = (uintptr_t)Caml_state->young_start;
  return (struct copier){.young_start = young_start,
                         .young_half_bytes = ((uintptr_t)Caml_state->young_end - young_start) / 2,
                         .black_from = ta_black_from()};
}

static inline bool is_young(const struct copier *copier, ta_word word) {
  return ta_points_into(copier->young_start, copier->young_half_bytes, word);
}

static __attribute__((noinline)) ta_word *allocate_slowly(size_t words) {
  ta_word *block = ta_chunks_allocate(words, TA_DENSE);
  if (block == NULL)
    caml_fatal_error("out of memory");
  return block;
}

/* Moves the young block that `*place` points to, unless that is done, and updates `*place`. */
static inline __attribute__((always_inline)) void move(struct copier *copier, ta_word *place,
                                                       ta_word pointer) {
  for (;;) {
    ta_word *const young = (ta_word *)pointer - 1;
    const ta_word header = young[0];
    const ta_word first_field = young[1];
    if (header == 0) {
      *place = first_field;
      return;
    }
    const unsigned tag = ta_tag(header);
    if (__builtin_expect(tag == Infix_tag || tag == Forward_tag, 0)) {
      /* Rare, and with rules of their own, which the runtime knows. */
      *place = pointer;
      caml_oldify_one((value)pointer, (value *)place);
      return;
    }

    ta_prefetch_nearby(young);
    const size_t words = ta_words(header);
    ta_word *block = ta_heap_allocate_quickly(&ta_backend.heap, words);
    if (__builtin_expect(block == NULL, 0))
      block = allocate_slowly(words);
    copier->blocks++;
    copier->words += words;
    if (tag >= No_scan_tag)
      ta_copy_rest(block, young, words);
    block[0] = (header & ~(ta_word)TA_COLOUR_MASK) | ta_colour_at(block, copier->black_from);
    block[1] = first_field;
    young[0] = 0;
    *place = young[1] = (ta_word)(block + 1);

    if (tag >= No_scan_tag)
      return;
    if (words > 2) {
      block[2] = young[2];
      young[2] = (ta_word)copier->unscanned;
      copier->unscanned = young;
      return;
    }
    /* A block of one field has no room for a link, and needs none. */
    if (!is_young(copier, first_field))
      return;
    place = block + 1;
    pointer = first_field;
  }
}

/* Promotes all that `*place` reaches. */
static inline __attribute__((always_inline)) void promote(struct copier *copier, ta_word *place) {
  if (!is_young(copier, *place))
    return;
  move(copier, place, *place);
  while (copier->unscanned != NULL) {
    const ta_word *const young = copier->unscanned;
    copier->unscanned = (ta_word *)young[2];
    ta_word *const block = (ta_word *)young[1] - 1;
    const size_t words = ta_words(block[0]);
    if (is_young(copier, block[1]))
      move(copier, block + 1, block[1]);
    if (is_young(copier, block[2]))
      move(copier, block + 2, block[2]);
    for (size_t i = 3; i < words; i++) {
      const ta_word field = young[i];
      block[i] = field;
      if (is_young(copier, field))
        move(copier, block + i, field);
    }
  }
}

void treealloc_promote_root(value root, value *place) {
  struct copier copier = start_copying();
  if (*place != root)
    *place = root;
  promote(&copier, (ta_word *)place);
  ta_account(copier.blocks, copier.words);
}

void treealloc_promote_roots(void) {
  /* A hook may recognise a minor collection by its argument, so it gets the runtime's copier. */
  void (*const hook)(scanning_action) = caml_scan_roots_hook;
  caml_scan_roots_hook = NULL;
  caml_oldify_local_roots();
  caml_scan_roots_hook = hook;
  if (hook != NULL)
    hook(caml_oldify_one);

  struct copier copier = start_copying();
  struct caml_ref_table *const remembered = Caml_state->ref_table;
  value *const *const end = remembered->ptr;
  for (value *const *entry = remembered->base; entry < end; entry++) {
    if (end - entry > TA_REMEMBERED_AHEAD) {
      __builtin_prefetch(entry[TA_REMEMBERED_AHEAD], 1);
      __builtin_prefetch((const ta_word *)*entry[TA_REMEMBERED_AHEAD / 2] - 1, 1);
    }
    promote(&copier, (ta_word *)*entry);
  }
  remembered->ptr = remembered->base;
  ta_account(copier.blocks, copier.words);
}
