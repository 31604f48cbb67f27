#include "alloc/domains/sweeper.h"

#include "alloc/domains/survey.h"

static ta_word *edge(const struct ta_leaf_survey *survey, size_t number) {
  return (ta_word *)(survey->leaf->base + survey->edges[number]);
}

/* The second pass, for the runs from edge `first` on that end within the leaf. Returns their words.
 */
static size_t make_holes(const struct ta_leaf_survey *survey, struct ta_relisting *relisting,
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
  struct ta_leaf_survey survey; /* too large to be cleared */
  survey.heap = heap;
  survey.leaf = ta_radix_leaf(&heap->holes.radix, cursor);
  survey.dead = dead;
  survey.hole_words = survey.count = 0;
  survey.swept = *swept;

  struct ta_relisting relisting;
  ta_buckets_begin_relisting(&relisting, survey.leaf, cursor);
  ta_word *const end = ta_survey_leaf(&survey, cursor);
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
