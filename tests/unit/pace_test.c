/* How far a heap sweeps in search of room, and what it reports to the GC's pacing. */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"

enum { MIB_WORDS = (1 << 20) / sizeof(ta_word) };

/* Of every `period` blocks, the first dies; with 0, none does. */
static void fill(size_t count, size_t words, size_t period) {
  for (size_t i = 0; i < count; i++) {
    ta_word *const block = allocate_white(words);
    if (period != 0 && i % period == 0)
      kill_at(block);
  }
}

static size_t work_of_a_cycle(void) {
  begin_cycle();
  return ta_local_pace_sweep(local, SIZE_MAX);
}

TEST(the_search_for_room_sweeps_only_so_far_among_small_blocks) {
  fill(12 * MIB_WORDS / TA_MOST_MOVABLE_WORDS, TA_MOST_MOVABLE_WORDS, 0);
  begin_cycle();
  allocate_white(TA_GIANT_WORDS);
  assert_false(ta_local_is_swept(local));
}

TEST(the_search_finds_garbage_beyond_much_memory_in_few_blocks) {
  fill(64, MIB_WORDS, 0);
  fill(1, MIB_WORDS, 1);
  const size_t slabs = ta_depot_figures(&world.depot).peak_slabs;
  begin_cycle();
  allocate_white(MIB_WORDS);
  assert_int_equal(ta_depot_figures(&world.depot).peak_slabs, slabs);
}

TEST(the_work_of_a_search_is_reported_slice_by_slice) {
  enum { BUDGET_WORDS = 4 * TA_SLAB_WORDS };
  fill(1000, 100, 0);
  begin_cycle();
  allocate_white(TA_GIANT_WORDS);
  assert_true(ta_local_is_swept(local));
  for (int slice = 0; slice < 1000 * 100 / BUDGET_WORDS; slice++)
    assert_int_equal(ta_local_pace_sweep(local, BUDGET_WORDS), BUDGET_WORDS);
  assert_in_range(ta_local_pace_sweep(local, BUDGET_WORDS), 1, BUDGET_WORDS - 1);
  assert_int_equal(ta_local_pace_sweep(local, BUDGET_WORDS), 0);
}

TEST(dead_words_earn_a_rebate_on_at_most_half_of_the_live_ones) {
  world.discount = (struct ta_discount){.dead_log = {20}, .has_rebate = true};
  fill(40000, 10, 4);
  assert_in_range(work_of_a_cycle(), 200000, 201000);
  fill(300000, 10, 1);
  work_of_a_cycle();
  assert_in_range(work_of_a_cycle(), 200000, 230000);
}

TEST(dead_large_blocks_count_for_less_only_if_there_are_many) {
  world.discount = (struct ta_discount){0};
  fill(1000, 200, 1);
  assert_in_range(work_of_a_cycle(), 1000 * 200 / 4, 1000 * 200 / 3);
  fill(20000, 200, 1);
  assert_in_range(work_of_a_cycle(), 20000 * 200 / 16, 20000 * 200 / 8);
}

#define PACE_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      PACE_TEST(the_search_for_room_sweeps_only_so_far_among_small_blocks),
      PACE_TEST(the_search_finds_garbage_beyond_much_memory_in_few_blocks),
      PACE_TEST(the_work_of_a_search_is_reported_slice_by_slice),
      PACE_TEST(dead_words_earn_a_rebate_on_at_most_half_of_the_live_ones),
      PACE_TEST(dead_large_blocks_count_for_less_only_if_there_are_many),
  };
  return cmocka_run_group_tests_name("pace", tests, NULL, NULL);
}
