#include "alloc/heap.h"

#include "alloc/landmarks.h"

void ta_heap_init(struct ta_heap *heap, struct ta_node_source source, uintptr_t *last_hole) {
  *heap = (struct ta_heap){
      .last_hole = last_hole, .sweep_allowance = SIZE_MAX, .holes.radix.source = source};
  ta_holes_set_colour(&heap->holes, TA_BLUE);
  *last_hole = 0;
}

bool ta_heap_add_chunk(struct ta_heap *heap, const ta_word *chunk, size_t words) {
  return ta_radix_cover(&heap->holes.radix, chunk, chunk + words);
}

void ta_heap_remove_chunk(struct ta_heap *heap, const ta_word *chunk, size_t words) {
  ta_radix_uncover(&heap->holes.radix, chunk, chunk + words);
}

void ta_heap_add_free(struct ta_heap *heap, ta_word *start, size_t words) {
  if (words < TA_MIN_HOLE_WORDS) {
    *start = TA_FRAGMENT;
    return;
  }
  heap->free_words += words;
  ta_holes_insert(&heap->holes, start, words);
}

void ta_heap_withdraw(struct ta_heap *heap, ta_word *hole) {
  ta_heap_close_bump(heap);
  ta_holes_remove(&heap->holes, hole);
  heap->free_words -= ta_words(*hole);
  if (*heap->last_hole == (uintptr_t)(hole + 1))
    *heap->last_hole = 0;
}

void ta_heap_absorb(struct ta_heap *heap, struct ta_heap *other) {
  ta_heap_close_bump(other);
  ta_radix_absorb(&heap->holes.radix, &other->holes.radix);
  ta_buckets_absorb(&heap->holes.buckets, &other->holes.buckets);
  heap->free_words += other->free_words;
  ta_heap_reset(other);
}

void ta_heap_reset(struct ta_heap *heap) {
  ta_holes_clear(&heap->holes);
  heap->free_words = 0;
  heap->bump_words = 0;
  *heap->last_hole = 0;
}

void ta_heap_close_bump(struct ta_heap *heap) {
  if (heap->bump_words == 0)
    return;
  if (*heap->last_hole > (uintptr_t)heap->bump_origin && *heap->last_hole <= (uintptr_t)heap->bump)
    *heap->last_hole = (uintptr_t)(heap->bump + 1);
  ta_holes_insert(&heap->holes, heap->bump, heap->bump_words);
  heap->bump_words = 0;
}

static void make_fragments(ta_word *start, size_t words) {
  for (size_t i = 0; i < words; i++)
    start[i] = TA_FRAGMENT;
}

/* Ends the bump region. Indexing a small one behind other holes of its size would take a walk along
 * their list, which has long left the cache, and sizes that the program seldom asks for have long
 * lists. So such a region becomes fragments, for a later sweep to join. */
static void leave_bump(struct ta_heap *heap) {
  const size_t words = heap->bump_words;
  if (words == 0 || words >= TA_LARGE_WORDS ||
      ta_buckets_would_lead(&heap->holes.radix, heap->bump, words)) {
    ta_heap_close_bump(heap);
    return;
  }
  make_fragments(heap->bump, words);
  heap->free_words -= words;
  heap->bump_words = 0;
}

/* `hole` has been taken out of the index. */
static void replace_bump(struct ta_heap *heap, ta_word *hole) {
  leave_bump(heap);
  heap->bump = heap->bump_origin = hole;
  heap->bump_words = ta_words(*hole);
}

/* Moves the hole that steps 3 and 4 of the policy choose from the index to the bump region. A small
 * old region is too small for the request, and stays if that is refused. */
static bool open_bump(struct ta_heap *heap, size_t words) {
  if (heap->bump_words >= TA_LARGE_WORDS)
    ta_heap_close_bump(heap);
  struct ta_holes *holes = &heap->holes;
  ta_word *hole = ta_tree_lowest_fit(&holes->radix, words);
  if (hole != NULL) {
    ta_tree_take(&holes->radix, hole);
  } else {
    const size_t fit = words < TA_LARGE_WORDS ? ta_buckets_smallest_fit(&holes->buckets, words) : 0;
    if (fit == 0)
      return false;
    hole = ta_buckets_take(&holes->buckets, fit);
  }
  replace_bump(heap, hole);
  return true;
}

static ta_word *cut_bump(struct ta_heap *heap, size_t words) {
  ta_word *block = heap->bump;
  heap->bump += words;
  heap->bump_words -= words;
  heap->free_words -= words;
  if (heap->bump_words >= TA_MIN_HOLE_WORDS) {
    *heap->bump = ta_holes_header(&heap->holes, heap->bump_words);
  } else if (heap->bump_words == 1) {
    *heap->bump = TA_FRAGMENT;
    heap->bump_words = 0;
    heap->free_words--;
  }
  return block;
}

/* Padding puts blocks of one size, such as the rows of a matrix, whole cache lines apart, or half
 * lines if they are under 2 KiB. A walk down a column then enters a new line in every row at once,
 * and the processor overlaps those misses. At other distances it takes up to 1.7 times as long. A
 * multiple of 512 bytes is avoided, since the rows would compete for a few sets of the cache. */
static size_t padding_words(size_t words) {
  const size_t unit_words = words < (size_t)32 * TA_LINE_WORDS ? TA_LINE_WORDS / 2 : TA_LINE_WORDS;
  const size_t short_words = -words & (unit_words - 1);
  return short_words + ((words + short_words) % ((size_t)8 * TA_LINE_WORDS) == 0 ? unit_words : 0);
}

/* Makes fragments of the next few words of the bump region, if a hole is then left. */
static void pad(struct ta_heap *heap, size_t words) {
  if (heap->bump_words >= words + TA_MIN_HOLE_WORDS)
    make_fragments(cut_bump(heap, words), words);
}

static ta_word *cut_from_bucket(struct ta_heap *heap, size_t words) {
  ta_word *const block = ta_buckets_take(&heap->holes.buckets, words);
  const size_t hole_words = ta_words(*block);
  heap->free_words -= hole_words;
  if (hole_words > words)
    ta_heap_add_free(heap, block + words, hole_words - words);
  return block;
}

static ta_word *place(struct ta_heap *heap, size_t words) {
  if (ta_heap_has_bucketed(heap, words))
    return cut_from_bucket(heap, words);
  if ((words > TA_BUMP_WORDS || words > heap->bump_words) && !open_bump(heap, words))
    return NULL;
  ta_word *const block = cut_bump(heap, words);
  if (words > TA_BUMP_WORDS) {
    const bool fits_again = heap->bump_words >= words;
    ta_heap_close_bump(heap);
    if (fits_again) /* the rest is in the tree, since no heap with lanes has such blocks */
      ta_tree_note_fit(&heap->holes.radix, block + words, words);
  }
  return block;
}

/* Whether a gap at the start of the bump region would leave it much less room for blocks. A region
 * that ends with a leaf is taken to be new memory, which more can follow. */
static bool is_costly_gap(const struct ta_heap *heap, size_t gap_words, size_t words) {
  const size_t blocks = heap->bump_words / words;
  return (uintptr_t)(heap->bump + heap->bump_words) % TA_LEAF_BYTES != 0 &&
         (heap->bump_words - gap_words) / words < blocks - blocks / 8;
}

/* Buffers of one size are often hardly written. If they always start at multiples of their step,
 * they touch the same few pages however their chunks come and go. This lists the part of the bump
 * region before the first such place, if a block of `words` fits there. */
static void skip_to_step(struct ta_heap *heap, size_t words) {
  const size_t step_words = words + padding_words(words);
  const size_t past_words = (uintptr_t)heap->bump / sizeof(ta_word) % step_words;
  const size_t gap_words = step_words - past_words;
  if (past_words == 0 || gap_words + words > heap->bump_words ||
      is_costly_gap(heap, gap_words, words))
    return;
  ta_word *const gap = cut_bump(heap, gap_words);
  ta_heap_add_free(heap, gap, gap_words);
}

static ta_word *place_among_large(struct ta_heap *heap, size_t words) {
  ta_word *const hole = ta_tree_lowest_fit(&heap->holes.radix, words);
  if (hole != NULL && (words > heap->bump_words || hole < heap->bump)) {
    ta_tree_take(&heap->holes.radix, hole);
    replace_bump(heap, hole);
  }
  if (words > heap->bump_words)
    return NULL;
  heap->repeats = words == heap->latest_words ? heap->repeats + 1 : 0;
  heap->latest_words = words;
  if (heap->repeats >= TA_STEPPED_REPEATS && words >= TA_STEPPED_WORDS)
    skip_to_step(heap, words);
  ta_word *const block = cut_bump(heap, words);
  if (heap->repeats > 0)
    pad(heap, padding_words(words));
  return block;
}

ta_word *ta_heap_allocate(struct ta_heap *heap, size_t words) {
  ta_word *const block = heap->is_for_large && words > TA_LANDMARK_WORDS
                             ? place_among_large(heap, words)
                             : place(heap, words);
  if (words > TA_LANDMARK_WORDS && block != NULL)
    ta_landmark_set(&heap->holes.radix, block);
  return block;
}
