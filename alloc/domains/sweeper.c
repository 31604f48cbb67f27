#include "alloc/domains/sweeper.h"

enum {
  COLOUR_SHIFT = 8,
  COLOURS = 4,
  /* A tally is four counts of 16 bits, so that one multiplication adds to all that apply: the words
   * and the number of free blocks, and the same for the holes among them. */
  TALLY_BLOCKS_SHIFT = 16,
  TALLY_HOLES_SHIFT = 32,
};

_Static_assert(TA_LEAF_BYTES == UINT16_MAX + 1, "the low bits of an address place it in its leaf");

/* What the first pass finds. Runs start at the even edges, and end at the odd ones. */
struct survey {
  struct ta_heap *heap;
  struct ta_node *leaf;
  enum ta_colour dead;
  size_t hole_words; /* that were in the index, and have left it */
  struct ta_swept swept;
  size_t count;
  uint16_t edges[TA_LEAF_WORDS / 3 * 2 + 3]; /* a run and a live block take three words or more */
};

/* Hides a number from the optimiser. */
static inline size_t opaque(size_t number) {
  __asm__ volatile("" : "+r"(number));
  return number;
}

static void note_edge(struct survey *survey, const ta_word *block) {
  survey->edges[survey->count++] = (uint16_t)(uintptr_t)block;
}

static ta_word *edge(const struct survey *survey, size_t number) {
  return (ta_word *)(survey->leaf->base + survey->edges[number]);
}

/* Surveys the blocks from `cursor` on that all have its header, and returns the first other header.
 * The step is known, so the loads overlap. That only pays where a list or a tree fills the leaf, so
 * it is tried once, at the start. */
static ta_word *survey_alike(struct survey *survey, ta_word *cursor, const ta_word *limit) {
  const ta_word model = ta_load_header(cursor);
  const size_t words = ta_words(model);
  const bool is_dead = ta_colour(model) == survey->dead;
  if (words == 1 || words > TA_LANDMARK_WORDS || ta_is_unmarkable_hole(model) ||
      (is_dead && ta_tag(model) == TA_CUSTOM_TAG))
    return cursor;
  ta_word *other = cursor;
  size_t blocks = 0;
  for (; other < limit && ta_load_header(other) == model; other += words) {
    __builtin_prefetch(other + TA_SWEEP_AHEAD_WORDS);
    blocks++;
  }
  if (is_dead) {
    note_edge(survey, cursor);
    survey->swept.dead_words += blocks * words;
    survey->swept.dead_blocks += blocks;
  }
  return other;
}

static inline ta_word *skip_fragments(ta_word *cursor, const ta_word *limit) {
  while (cursor < limit && ta_load_header(cursor) == TA_FRAGMENT)
    cursor++;
  return cursor;
}

/* Counts and buries a rare block, or takes a rare hole out of the index. Returns whether it is free
 * space. */
static inline bool survey_one(struct survey *survey, ta_word *block, ta_word header) {
  const size_t words = ta_words(header);
  if (words == 1) {
    survey->swept.dead_words++;
  } else if (ta_colour(header) == survey->dead) {
    survey->swept.dead_words += words;
    survey->swept.dead_blocks++;
    ta_sweep_bury(survey->heap, block, header);
  } else if (ta_is_unmarkable_hole(header)) {
    survey->hole_words += words;
    if (ta_holes_listed_words(survey->leaf, words) >= TA_LARGE_WORDS)
      ta_tree_remove(&survey->heap->holes.radix, block);
  } else {
    return false;
  }
  return true;
}

/* Each header tells where the next one is, so the sweeper would wait for every load in turn. In a
 * lane the step is nearly always the same. A branch on that lets the processor run ahead, as long
 * as the compiler does not know that `lane_step` is `lane_words`. */
static inline ta_word *step(ta_word *block, size_t words, size_t lane_words, size_t lane_step) {
  if (__builtin_expect(words != lane_words, 0))
    return ta_step_over(block, opaque(words));
  __builtin_prefetch(block + TA_SWEEP_AHEAD_WORDS);
  return block + lane_step;
}

/* The first pass. Returns the first header that is not below `limit`. */
static ta_word *survey_blocks(struct survey *survey, ta_word *cursor, const ta_word *limit) {
  const size_t lane_words = survey->leaf->lane_words, lane_step = opaque(lane_words);
  /* For each colour: how a block counts in the tally, and how many sizes from two words up need no
   * more than that. The lowest bit of a weight says that the block is free space. */
  uint64_t weights[COLOURS] = {0};
  size_t common_sizes[COLOURS] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};
  weights[survey->dead >> COLOUR_SHIFT] = 1;
  common_sizes[survey->dead >> COLOUR_SHIFT] = TA_LANDMARK_WORDS - 1;
  weights[TA_UNMARKABLE >> COLOUR_SHIFT] = 1 + (UINT64_C(1) << TALLY_HOLES_SHIFT);
  common_sizes[TA_UNMARKABLE >> COLOUR_SHIFT] =
      (lane_words == 0 ? TA_LARGE_WORDS : TA_LEAF_WORDS) - 2;
  const ta_word dead_custom = (ta_word)survey->dead + TA_CUSTOM_TAG;

  uint64_t tally = 0;
  size_t count = survey->count;
  while (cursor < limit) {
    const ta_word header = ta_load_header(cursor);
    const ta_word kind = header & (TA_COLOUR_MASK | TA_TAG_MASK);
    const size_t words = ta_words(header);
    uint64_t weight = weights[kind >> COLOUR_SHIFT];
    /* The edge is kept only if this block turns out to differ from the last. */
    survey->edges[count] = (uint16_t)(uintptr_t)cursor;
    if (__builtin_expect(kind == dead_custom || kind > TA_UNMARKABLE ||
                             words - 2 >= common_sizes[kind >> COLOUR_SHIFT],
                         0)) {
      if (header == TA_FRAGMENT) {
        count |= 1;
        cursor = skip_fragments(cursor, limit);
        continue;
      }
      weight = survey_one(survey, cursor, header);
    } else {
      tally += weight * (words + (UINT64_C(1) << TALLY_BLOCKS_SHIFT));
    }
    count += (count ^ weight) & 1;
    cursor = step(cursor, words, lane_words, lane_step);
  }
  survey->count = count;
  const uint64_t holes = tally >> TALLY_HOLES_SHIFT, dead = tally - holes;
  survey->hole_words += (uint16_t)holes;
  survey->swept.dead_words += (uint16_t)dead;
  survey->swept.dead_blocks += (uint16_t)(dead >> TALLY_BLOCKS_SHIFT);
  return cursor;
}

/* The second pass, for the runs from edge `first` on that end within the leaf. Returns their words.
 */
static size_t make_holes(const struct survey *survey, struct ta_relisting *relisting,
                         size_t first) {
  struct ta_heap *const heap = survey->heap;
  const size_t most_listed_words = ta_holes_listed_words(survey->leaf, TA_LARGE_WORDS);
  size_t run_words = 0, fragments = 0;
  for (size_t i = first; i + 1 < survey->count; i += 2) {
    ta_word *const hole = edge(survey, i);
    const size_t words = (size_t)(edge(survey, i + 1) - hole);
    const size_t listed_words = ta_smaller(words, most_listed_words);
    run_words += words;
    if (words < TA_MIN_HOLE_WORDS) {
      *hole = TA_FRAGMENT;
      fragments++;
      continue;
    }
    *hole = ta_holes_header(&heap->holes, words);
    if (listed_words < TA_LARGE_WORDS)
      ta_buckets_relist(relisting, hole, listed_words);
    else
      ta_tree_insert(&heap->holes.radix, hole);
  }
  heap->free_words += run_words - fragments;
  return run_words;
}

ta_word *ta_take_hole_before(struct ta_heap *heap, ta_word *cursor) {
  if (*heap->last_hole == 0)
    return cursor;
  /* Blocks may since have been cut from the noted hole. */
  ta_word *last = (ta_word *)*heap->last_hole - 1;
  for (ta_word *next; (next = last + ta_words(ta_load_header(last))) < cursor;)
    last = next;
  if (!ta_is_unmarkable_hole(ta_load_header(last)))
    return cursor;
  ta_heap_withdraw(heap, last);
  return last;
}

ta_word *ta_sweep_leaf(struct ta_heap *heap, ta_word *cursor, enum ta_colour dead,
                       struct ta_swept *swept) {
  ta_landmarks_look_ahead(&heap->holes.radix, cursor, &heap->prefetched);
  ta_heap_close_bump(heap);
  ta_word *const start =
      ta_is_free(ta_load_header(cursor), dead) ? ta_take_hole_before(heap, cursor) : cursor;
  struct survey survey; /* too large to be cleared */
  survey.heap = heap;
  survey.leaf = ta_radix_leaf(&heap->holes.radix, cursor);
  survey.dead = dead;
  survey.hole_words = survey.count = 0;
  survey.swept = *swept;
  const ta_word *const limit = (const ta_word *)survey.leaf->base + TA_LEAF_WORDS;

  struct ta_relisting relisting;
  ta_buckets_begin_relisting(&relisting, survey.leaf, cursor);
  ta_word *const end = survey_blocks(&survey, survey_alike(&survey, cursor, limit), limit);
  heap->free_words -= survey.hole_words;
  size_t free_words = make_holes(&survey, &relisting, start < cursor ? 2 : 0);
  ta_buckets_end_relisting(&heap->holes.buckets, &relisting);

  /* The first run may start in an earlier leaf, and the last may end in a later one. */
  if (start < cursor && survey.count >= 2) {
    ta_heap_add_free(heap, start, (size_t)(edge(&survey, 1) - start));
    free_words += (size_t)(edge(&survey, 1) - cursor);
  }
  *heap->last_hole = 0;
  if (survey.count % 2 != 0) {
    ta_word *const run = edge(&survey, survey.count - 1);
    ta_word *const hole = run == cursor ? start : run;
    ta_heap_add_free(heap, hole, (size_t)(end - hole));
    free_words += (size_t)(end - run);
    *heap->last_hole = (uintptr_t)(hole + 1);
  }
  *swept = survey.swept;
  swept->live_words += (size_t)(end - cursor) - free_words;
  return end;
}
