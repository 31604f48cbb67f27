#include "alloc/sweep.h"

#include "alloc/landmarks.h"

/* Far enough ahead to hide a miss while headers are chased one after another. */
enum { PREFETCH_WORDS = 256, LANDMARKS_AHEAD_BYTES = 2 << TA_LEAF_LOG };

enum { LINE_WORDS = (1 << TA_LINE_LOG) / sizeof(ta_word) };

/* How headers read. Each entry point has its own copy of the loop, so on OCaml 4 all of this is
 * constant. */
struct reading {
  enum ta_colour dead;
  struct ta_swept *swept; /* NULL on OCaml 4, whose runtime keeps the totals */
  /* The size of the slab's lane or 0, twice: the compiler must not know that the two are equal. */
  size_t lane_words, lane_step;
};

/* Hides a number from the optimiser. */
static inline size_t opaque(size_t number) {
  __asm__ volatile("" : "+r"(number));
  return number;
}

/* The header after that of `block`.
 *
 * Each header tells where the next one is, so the sweeper would wait for every load in turn. In a
 * lane the step is nearly always the same. A branch on that lets the processor run ahead. */
static inline ta_word *next_header(struct reading reading, ta_word *block, ta_word header) {
  const size_t words = ta_words(header);
  __builtin_prefetch(block + PREFETCH_WORDS);
  if (reading.swept == NULL)
    return block + words;
  if (__builtin_expect(words == reading.lane_words, 1))
    return block + reading.lane_step;
  /* Among blocks of several cache lines and without landmarks, one prefetch would seldom hit. */
  if (words > TA_LARGE_WORDS && words <= TA_LANDMARK_WORDS)
    for (size_t offset = LINE_WORDS; offset < words; offset += LINE_WORDS)
      __builtin_prefetch(block + PREFETCH_WORDS + offset);
  return block + opaque(words);
}

static inline bool is_dead(struct reading reading, ta_word header) {
  return ta_colour(header) == reading.dead || (reading.swept != NULL && ta_words(header) == 1);
}

static inline bool is_hole(struct reading reading, ta_word header) {
  return reading.swept == NULL ? ta_colour(header) == TA_BLUE : ta_is_unmarkable_hole(header);
}

static inline void look_ahead(struct ta_heap *heap, const ta_word *cursor) {
  const uintptr_t here = (uintptr_t)cursor & -((uintptr_t)1 << TA_LEAF_LOG);
  if (__builtin_expect(here + LANDMARKS_AHEAD_BYTES <= heap->prefetched, 1))
    return;
  const uintptr_t start = here > heap->prefetched ? here : heap->prefetched;
  heap->prefetched = here + 2 * (uintptr_t)LANDMARKS_AHEAD_BYTES;
  ta_landmarks_prefetch(&heap->holes.radix, start, heap->prefetched);
}

static inline void bury(struct ta_heap *heap, struct reading reading, ta_word *block,
                        ta_word header) {
  if (__builtin_expect(ta_words(header) > TA_LANDMARK_WORDS, 0)) {
    ta_landmark_erase(&heap->holes.radix, block);
    look_ahead(heap, block);
  }
  if (reading.swept != NULL && header != TA_FRAGMENT) {
    reading.swept->dead_words += ta_words(header);
    reading.swept->dead_blocks += ta_words(header) > 1;
  }
  ta_finalise(block);
}

/* Takes the hole that ends at `dead` out of the allocator, and returns where the run starts. */
static inline ta_word *take_hole_before(struct ta_heap *heap, struct reading reading,
                                        ta_word *dead) {
  if (heap->bump_words != 0) {
    if (heap->bump + heap->bump_words == dead) {
      heap->free_words -= heap->bump_words;
      heap->bump_words = 0;
      return heap->bump;
    }
    ta_heap_close_bump(heap);
  }
  if (*heap->last_hole == 0)
    return dead;
  /* The note may be of a hole that has since been allocated, but it still points at a header. */
  ta_word *hole = (ta_word *)*heap->last_hole - 1;
  const ta_word header = ta_load_header(hole);
  if (hole + ta_words(header) != dead || !is_hole(reading, header))
    return dead;
  ta_holes_remove(&heap->holes, hole);
  heap->free_words -= ta_words(header);
  return hole;
}

static void park(struct ta_heap *heap, ta_word *hole, size_t words) {
  *hole = ta_holes_header(&heap->holes, words);
  heap->bump = heap->bump_origin = hole;
  heap->bump_words = words;
  heap->free_words += words;
}

/* Makes one hole of the words from `start` to `next`, which are outside the index, and of the dead
 * blocks and holes that follow. Returns the header after it. */
static inline __attribute__((always_inline)) ta_word *join_run(struct ta_heap *heap,
                                                               struct reading reading,
                                                               ta_word *start, ta_word *next,
                                                               const ta_word *limit) {
  size_t allowance = reading.swept == NULL ? heap->sweep_allowance : SIZE_MAX;
  bool unfinished = false;
  while (next < limit) {
    const ta_word header = ta_load_header(next);
    if (is_dead(reading, header)) {
      /* Never stop at a lone fragment: the next call would not know that it is there. */
      if (allowance != 0) {
        allowance -= reading.swept == NULL;
      } else if (next - start >= TA_MIN_HOLE_WORDS) {
        unfinished = true;
        break;
      }
      bury(heap, reading, next, header);
    } else if (is_hole(reading, header)) {
      ta_holes_remove(&heap->holes, next);
      heap->free_words -= ta_words(header);
    } else {
      break;
    }
    next = next_header(reading, next, header);
  }

  if (reading.swept == NULL)
    heap->sweep_allowance = allowance;
  *heap->last_hole = (uintptr_t)(start + 1);
  if (unfinished)
    park(heap, start, (size_t)(next - start));
  else
    ta_heap_add_free(heap, start, (size_t)(next - start));
  return next;
}

ta_word *ta_sweep(struct ta_heap *heap, ta_word *dead, const ta_word *limit) {
  const struct reading reading = {.dead = TA_WHITE};
  ta_word *const start = take_hole_before(heap, reading, dead);
  bury(heap, reading, dead, *dead);
  return join_run(heap, reading, start, dead + ta_words(*dead), limit);
}

/* Sweeps the blocks from `cursor` on that all have its header, and returns the first other header.
 *
 * Going from header to header waits for each load in turn. Here the step is known, so the loads
 * overlap. That only pays where a list or a tree fills the range, so it is tried once, at the
 * start.
 */
static ta_word *sweep_alike(struct ta_heap *heap, struct reading reading, ta_word *cursor,
                            const ta_word *limit) {
  const ta_word model = ta_load_header(cursor);
  const size_t words = ta_words(model);
  if (words == 1 || words > TA_LANDMARK_WORDS || is_hole(reading, model) ||
      (is_dead(reading, model) && ta_tag(model) == TA_CUSTOM_TAG))
    return cursor;
  ta_word *other = cursor;
  size_t blocks = 0;
  for (; other < limit && ta_load_header(other) == model; other += words) {
    __builtin_prefetch(other + PREFETCH_WORDS);
    blocks++;
  }
  if (!is_dead(reading, model)) {
    reading.swept->live_words += blocks * words;
    return other;
  }
  reading.swept->dead_words += blocks * words;
  reading.swept->dead_blocks += blocks;
  return join_run(heap, reading, take_hole_before(heap, reading, cursor), other, limit);
}

ta_word *ta_sweep_range(struct ta_heap *heap, ta_word *cursor, const ta_word *limit,
                        enum ta_colour dead, struct ta_swept *swept) {
  struct ta_swept found = *swept; /* a copy that can stay in registers */
  const size_t lane_words = ta_radix_leaf(&heap->holes.radix, cursor)->lane_words;
  const struct reading reading = {dead, &found, lane_words, opaque(lane_words)};
  const ta_word *const first = cursor;
  look_ahead(heap, cursor);
  cursor = sweep_alike(heap, reading, cursor, limit);
  while (cursor < limit) {
    const ta_word header = ta_load_header(cursor);
    if (is_dead(reading, header) || (is_hole(reading, header) && cursor == first)) {
      cursor = join_run(heap, reading, take_hole_before(heap, reading, cursor), cursor, limit);
      continue;
    }
    if (is_hole(reading, header))
      *heap->last_hole = (uintptr_t)(cursor + 1);
    else
      found.live_words += ta_words(header);
    cursor = next_header(reading, cursor, header);
  }
  *swept = found;
  return cursor;
}
