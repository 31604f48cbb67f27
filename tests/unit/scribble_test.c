/* The check must end, and read only the chunks, whatever is written in them. */
#include "tests/unit/churn.h"

#include <sanitizer/asan_interface.h>
#include <unistd.h>

enum { HEAPS = 40, TRIALS = 400, MOST_SCRIBBLES = 6, PLACES = 12, WATCHDOG_SECONDS = 120 };

static const struct churn churn = {2 * LARGE, 1500, LEAF_WORDS / 2, 3};

/* Mostly a header or a field 0, which are the words that steer the check. */
static ta_word *some_word(void) {
  const struct ta_chunk_view *chunk = &rig.model.chunks[rig_random(rig.model.chunk_count)];
  const ta_word *const word = chunk->start + rig_random(chunk->words);
  const ta_word *block = chunk->start;
  while (block + ta_words(*block) <= word)
    block += ta_words(*block);
  const ta_word *const choices[] = {word, block, block + (ta_words(*block) > 1)};
  return (ta_word *)choices[rig_random(COUNT(choices))];
}

static ta_word some_value(ta_word old) {
  const unsigned tags[] = {0, 247, 249, 251, 255};
  switch (rig_random(6)) {
  case 0:
    return old ^ (ta_word)1 << rig_random(64);
  case 1:
    return (ta_word)some_word() + rig_random(2) * rig_random(16);
  case 2:
    return *some_word();
  case 3:
    return rig_random(LEAF_WORDS);
  case 4:
    return (old & ~(ta_word)TA_TAG_MASK) | tags[rig_random(COUNT(tags))];
  default:
    return ta_header(1 + rig_random(9), (enum ta_colour)(rig_random(4) << 8),
                     tags[rig_random(COUNT(tags))]);
  }
}

static void try_scribbles(size_t named[]) {
  ta_word *places[MOST_SCRIBBLES];
  ta_word values[MOST_SCRIBBLES];
  ta_word saved[MOST_SCRIBBLES];
  const size_t count = 1 + rig_random(MOST_SCRIBBLES);
  for (size_t i = 0; i < count; i++) {
    places[i] = some_word();
    saved[i] = *places[i];
    values[i] = some_value(saved[i]);
  }
  for (size_t i = 0; i < count; i++)
    *places[i] = values[i];
  /* Damage to the heap alone hardly ever leaves all but the maxima right. */
  int32_t *const largest = &rig.heap.holes.radix.root->largest[rig_random(TA_FANOUT)];
  const int32_t error = rig_random(16) == 0;
  *largest += error;
  const bool over_tree = rig_random(4) != 0;
  const struct ta_heap_view view =
      model_view(&rig.model, over_tree ? &rig.heap : NULL, rig.heap.free_words);
  struct ta_violation violation;
  if (ta_check_heap(&view, &violation) == TA_VIOLATED)
    named[violation.invariant]++;
  *largest -= error;
  for (size_t i = 0; i < count; i++)
    *places[i] = saved[i];
}

TEST(the_check_ends_on_a_heap_that_is_scribbled_on) {
  alarm(WATCHDOG_SECONDS);
  size_t named[TA_INTERIOR_FIELD + 1] = {0};
  const size_t used_bytes = PLACES * churn.stride_words * sizeof(ta_word);
  for (size_t heap = 0; heap < HEAPS; heap++) {
    for (size_t step = 0; step < 200 || rig.model.chunk_count == 0; step++)
      churn_step(&churn);
    ASAN_POISON_MEMORY_REGION(rig.space, used_bytes);
    for (size_t i = 0; i < rig.model.chunk_count; i++)
      ASAN_UNPOISON_MEMORY_REGION(rig.model.chunks[i].start,
                                  rig.model.chunks[i].words * sizeof(ta_word));
    for (size_t trial = 0; trial < TRIALS; trial++)
      try_scribbles(named);
    ASAN_UNPOISON_MEMORY_REGION(rig.space, used_bytes);
    rig_check();
  }
  alarm(0);
  /* The scribbles got as far as every check. */
  for (size_t invariant = 0; invariant < COUNT(named); invariant++)
    if (named[invariant] == 0)
      fail_msg("nothing broke \"%s\"", ta_invariant_name((enum ta_invariant)invariant));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(the_check_ends_on_a_heap_that_is_scribbled_on),
  };
  return cmocka_run_group_tests_name("scribble", tests, NULL, NULL);
}
