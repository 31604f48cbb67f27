#include "alloc/domains/runs.h"

#include "alloc/bounds.h"

/* Where holes are shorter, the end of each would be a branch that the processor cannot predict. */
enum { LEAST_RUN_BLOCKS = 8 };

static void close_run(struct ta_runs *runs, size_t words) {
  struct ta_space *const space = &runs->local->spaces[TA_MOVABLE];
  ta_word *const rest = runs->next[words];
  const size_t used_words = (size_t)(rest - runs->start[words]);
  runs->words += used_words;
  space->used_words += used_words;
  space->blocks += used_words / words;
  if (rest < runs->end[words])
    ta_heap_add_free(&space->heap, rest, (size_t)(runs->end[words] - rest));
  runs->next[words] = runs->limit[words] = NULL;
}

void ta_runs_close(struct ta_runs *runs) {
  for (size_t words = TA_MIN_HOLE_WORDS; words <= TA_MOST_LANE_WORDS; words++)
    if (runs->next[words] != NULL)
      close_run(runs, words);
}

static inline bool has_long_hole(const struct ta_heap *heap, size_t words) {
  const struct ta_node *const leaf = heap->holes.buckets.lowest[words];
  return leaf != NULL &&
         ta_words(ta_buckets_field(leaf, leaf->small[words])[-1]) >= LEAST_RUN_BLOCKS * words;
}

/* Makes a run of the lowest hole in a bucket, and returns its first block. */
static ta_word *open_run(struct ta_runs *runs, struct ta_heap *heap, size_t words) {
  const uintptr_t lane_end = heap->holes.buckets.lowest[words]->base + TA_LEAF_BYTES;
  ta_word *const hole = ta_buckets_take(&heap->holes.buckets, words);
  ta_word *const end = hole + ta_words(*hole);
  heap->free_words -= ta_words(*hole);
  runs->start[words] = hole;
  runs->next[words] = hole + words;
  runs->limit[words] = (ta_word *)ta_smaller((uintptr_t)end, lane_end);
  runs->end[words] = end;
  return hole;
}

static __attribute__((noinline)) ta_word *allocate_slowly(struct ta_runs *runs, size_t words) {
  struct ta_space *const space = ta_local_space(runs->local, words);
  if (words <= TA_MOST_LANE_WORDS) {
    if (runs->next[words] != NULL)
      close_run(runs, words);
    if (has_long_hole(&space->heap, words))
      return open_run(runs, &space->heap, words);
  }
  ta_word *block = ta_space_place(space, words);
  if (block != NULL) {
    ta_space_count(space, words);
  } else {
    ta_runs_close(runs); /* a search for room may sweep */
    block = ta_local_allocate(runs->local, words, TA_DENSE);
  }
  runs->words += block == NULL ? 0 : words;
  return block;
}

ta_word *ta_runs_allocate(struct ta_runs *runs, size_t words) {
  struct ta_local *const local = runs->local;
  if (words <= TA_MOST_LANE_WORDS &&
      (runs->next[words] != NULL || has_long_hole(&local->spaces[TA_MOVABLE].heap, words)))
    return allocate_slowly(runs, words);
  ta_word *const block = ta_local_allocate_quickly(local, words);
  if (block == NULL)
    return allocate_slowly(runs, words);
  runs->words += words;
  return block;
}
