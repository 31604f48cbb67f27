/* OCaml 5's sweeper on the leaves that strain its counts. fuzz/domains tries all the others. */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"

/* Takes all of a new slab for the test to tile with headers. */
static ta_word *take_slab(struct ta_space *space) {
  ta_word *const slab = ta_space_allocate(space, 2, TA_FROM_SYSTEM);
  assert_true(slab != NULL && space->slabs == 1);
  ta_heap_withdraw(&space->heap, slab + 2);
  return slab;
}

static struct ta_swept sweep(struct ta_space *space, ta_word *slab) {
  struct ta_swept swept = {0};
  assert_ptr_equal(ta_sweep_leaf(&space->heap, slab, dead, &swept), slab + TA_SLAB_WORDS);
  return swept;
}

TEST(the_most_runs_that_a_leaf_can_have_all_fit) {
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  ta_word *const slab = take_slab(space);
  for (size_t i = 0; i < TA_SLAB_WORDS; i++)
    slab[i] = i % 3 == 1 && i + 1 < TA_SLAB_WORDS ? ta_header(2, TA_WHITE, 0) : TA_FRAGMENT;
  const struct ta_swept swept = sweep(space, slab);
  assert_int_equal(swept.live_words, TA_SLAB_WORDS / 3 * 2);
  assert_int_equal(swept.dead_words, 0);
  assert_int_equal(space->heap.free_words, TA_SLAB_WORDS % 3);
}

TEST(the_most_dead_blocks_and_holes_are_counted_apart) {
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  ta_word *const slab = take_slab(space);
  for (size_t i = 0; i < TA_SLAB_WORDS; i += 4) {
    slab[i] = ta_header(2, dead, 0);
    ta_heap_add_free(&space->heap, slab + i + 2, 2);
  }
  const struct ta_swept swept = sweep(space, slab);
  assert_int_equal(swept.dead_words, TA_SLAB_WORDS / 2);
  assert_int_equal(swept.dead_blocks, TA_SLAB_WORDS / 4);
  assert_int_equal(swept.live_words, 0);
  assert_int_equal(space->heap.free_words, TA_SLAB_WORDS);
  assert_int_equal(space->heap.holes.buckets.filled, 0);
  assert_ptr_equal(ta_tree_lowest_fit(&space->heap.holes.radix, TA_SLAB_WORDS), slab);
}

#define SWEEPER_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      SWEEPER_TEST(the_most_runs_that_a_leaf_can_have_all_fit),
      SWEEPER_TEST(the_most_dead_blocks_and_holes_are_counted_apart),
  };
  return cmocka_run_group_tests_name("sweeper", tests, NULL, NULL);
}
