#include "alloc/domains/large_sweeper.h"

#include "alloc/malloc_limits.h"

struct step {
  struct ta_heap *heap;
  enum ta_colour dead;
  const ta_word *limit;
};

static bool starts_leaf(const ta_word *header) {
  return (uintptr_t)header % TA_LEAF_BYTES == 0;
}

static bool ends_at(const struct step *step, const ta_word *header) {
  return starts_leaf(header) || header >= step->limit;
}

/* Only a block ends a run at the limit. So a giant's last slab is freed with the others, and the
 * next giant of that size finds the same place. */
static bool run_ends_at(const struct step *step, const ta_word *place) {
  if (starts_leaf(place))
    return true;
  const ta_word header = ta_load_header(place);
  const bool is_block = header != TA_FRAGMENT && !ta_is_unmarkable_hole(header);
  return is_block && (place >= step->limit || !ta_is_free(header, step->dead));
}

/* Returns the header after the piece of free space at `piece`. Adjacent fragments are one piece. */
static ta_word *after_piece(ta_word *piece) {
  if (*piece != TA_FRAGMENT)
    return piece + ta_words(*piece);
  do
    piece++;
  while (!starts_leaf(piece) && ta_load_header(piece) == TA_FRAGMENT);
  return piece;
}

/* Takes a hole out of the index, or counts and buries a dead block. */
static void dismiss(const struct step *step, ta_word *piece, struct ta_swept *swept) {
  const ta_word header = *piece;
  const size_t words = ta_words(header);
  if (ta_is_unmarkable_hole(header)) {
    ta_holes_remove(&step->heap->holes, piece);
    step->heap->free_words -= words;
  } else if (header != TA_FRAGMENT) {
    swept->dead_words += words;
    swept->dead_blocks += words > 1;
    ta_sweep_bury(step->heap, piece, header);
    ta_malloc_limits_raise(words * sizeof(ta_word));
  }
}

/* Joins the free space from `run` on to that from `start` to `run`, which is not in the index.
 * Returns its end. */
static ta_word *join(const struct step *step, ta_word *start, ta_word *run,
                     struct ta_swept *swept) {
  ta_word *end = after_piece(run);
  const bool is_lone = start == run && run_ends_at(step, end);
  if (is_lone && *run == TA_FRAGMENT) {
    *step->heap->last_hole = 0;
    return end;
  }
  if (!is_lone || !ta_is_unmarkable_hole(*run)) {
    dismiss(step, run, swept);
    for (; !run_ends_at(step, end); end = after_piece(end))
      dismiss(step, end, swept);
    ta_heap_add_free(step->heap, start, (size_t)(end - start));
  }
  *step->heap->last_hole = (uintptr_t)(start + 1);
  return end;
}

ta_word *ta_sweep_large(struct ta_heap *heap, ta_word *cursor, enum ta_colour dead,
                        struct ta_swept *swept) {
  const struct step step = {heap, dead, cursor + TA_LARGE_STEP_WORDS};
  ta_landmarks_look_ahead(&heap->holes.radix, cursor, &heap->prefetched);
  ta_heap_close_bump(heap);
  if (ta_is_free(ta_load_header(cursor), dead))
    return join(&step, ta_take_hole_before(heap, cursor), cursor, swept);
  *heap->last_hole = 0;
  ta_word *run = cursor;
  do
    run += ta_words(ta_load_header(run));
  while (!ends_at(&step, run) && !ta_is_free(ta_load_header(run), dead));
  swept->live_words += (size_t)(run - cursor);
  return ends_at(&step, run) ? run : join(&step, run, run, swept);
}
