/* Where the copier's blocks go, and what is left when it has finished. fuzz/domains checks that the
 * heap is sound afterwards. */
#include "tests/unit/unit.h"

#include "alloc/domains/runs.h"
#include "tests/unit/one_world.h"
#include "tests/unit/rig.h"

enum { BLOCKS = 30000 };

static struct ta_runs runs;
static ta_word *blocks[BLOCKS];

static int setup(void **state) {
  open_world(state);
  runs = (struct ta_runs){.local = local};
  while (local->spaces[TA_MOVABLE].mixes)
    allocate_white(TA_MOST_MOVABLE_WORDS);
  return 0;
}

static ta_word *promote(size_t words) {
  ta_word *block = NULL;
  if (!ta_runs_allocate_quickly(&runs, words, &block))
    block = ta_runs_allocate(&runs, words);
  if (block != NULL)
    *block = ta_header(words, TA_WHITE, TA_ABSTRACT_TAG);
  return block;
}

TEST(most_blocks_come_from_a_run_and_all_are_counted_when_it_closes) {
  const struct ta_figures before = ta_local_figures(local);
  size_t words = 0, from_runs = 0;
  for (size_t i = 0; i < BLOCKS; i++) {
    const size_t size = 2 + rig_random(TA_MOST_LANE_WORDS);
    const ta_word *const next = size <= TA_MOST_LANE_WORDS ? runs.next[size] : NULL;
    from_runs += promote(size) == next;
    words += size;
  }
  ta_runs_close(&runs);
  const struct ta_figures after = ta_local_figures(local);
  assert_in_range(from_runs, BLOCKS * 3 / 4, BLOCKS);
  assert_int_equal(runs.words, words);
  assert_int_equal(after.used_words[TA_MOVABLE] - before.used_words[TA_MOVABLE], words);
  assert_int_equal(after.blocks[TA_MOVABLE] - before.blocks[TA_MOVABLE], BLOCKS);
}

TEST(the_rest_of_a_run_serves_the_next_block) {
  promote(5);
  const ta_word *const block = promote(5);
  assert_ptr_equal(runs.next[5], block + 5);
  ta_runs_close(&runs);
  assert_ptr_equal(allocate_white(5), block + 5);
}

TEST(long_and_short_holes_are_filled_in_address_order) {
  enum { CELLS = 2000 };
  for (size_t i = 0; i < CELLS; i++)
    blocks[i] = allocate_white(4);
  size_t holes = 0;
  for (size_t i = 1; i < CELLS - 1; i += 1 + rig_random(2))
    for (size_t length = rig_random(20); length > 0 && i < CELLS - 1; length--)
      kill_at(blocks[holes++] = blocks[i++]);
  collect();
  for (size_t i = 0; i < holes; i++)
    assert_ptr_equal(promote(4), blocks[i]);
  ta_runs_close(&runs);
}

TEST(a_run_ends_with_its_lane_where_its_hole_goes_on) {
  ta_word *const first = allocate_white(4);
  for (size_t i = 1; i < TA_SLAB_WORDS / 4; i++)
    kill_at(allocate_white(4));
  for (size_t i = 0; i < 100; i++)
    kill_at(blocks[i] = allocate_white(7));
  allocate_white(7);
  assert_ptr_equal(blocks[0], first + TA_SLAB_WORDS);
  collect();
  for (size_t i = 0; i < TA_SLAB_WORDS / 4 + 10; i++)
    promote(4);
  assert_ptr_equal(promote(7), blocks[0]);
  ta_runs_close(&runs);
}

TEST(one_word_that_is_left_of_a_run_becomes_a_fragment) {
  ta_word *const first = allocate_white(4);
  for (size_t i = 1; i < 20; i++)
    allocate_white(4);
  first[4] = ta_header(10 * 4 + 1, dead, 0);
  first[4 + 10 * 4 + 1] = ta_header(3, TA_WHITE, 0);
  collect();
  for (size_t i = 1; i <= 10; i++)
    assert_ptr_equal(promote(4), first + 4 * i);
  ta_runs_close(&runs);
  assert_int_equal(first[4 + 10 * 4], TA_FRAGMENT);
}

TEST(a_refusal_leaves_every_run_closed_and_counts_no_block) {
  promote(3);
  promote(3);
  kernel.largest_bytes = 1;
  size_t words = 6;
  while (promote(TA_BUMP_WORDS) != NULL)
    words += TA_BUMP_WORDS;
  assert_null(runs.next[3]);
  assert_int_equal(runs.words, words);
}

#define RUNS_TEST(test) cmocka_unit_test_setup_teardown(test, setup, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      RUNS_TEST(most_blocks_come_from_a_run_and_all_are_counted_when_it_closes),
      RUNS_TEST(the_rest_of_a_run_serves_the_next_block),
      RUNS_TEST(long_and_short_holes_are_filled_in_address_order),
      RUNS_TEST(a_run_ends_with_its_lane_where_its_hole_goes_on),
      RUNS_TEST(one_word_that_is_left_of_a_run_becomes_a_fragment),
      RUNS_TEST(a_refusal_leaves_every_run_closed_and_counts_no_block),
  };
  return cmocka_run_group_tests_name("runs", tests, NULL, NULL);
}
