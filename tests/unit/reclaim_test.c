/* Which empty slabs the space for large blocks keeps, and when they go to the depot. */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"

enum { BUFFERS = 40, BUFFER_WORDS = TA_SLAB_WORDS + 2 };

static ta_word *buffers[BUFFERS];

static size_t fixed_slabs(void) {
  return local->spaces[TA_FIXED].slabs;
}

static void allocate_buffers(void) {
  for (size_t i = 0; i < BUFFERS; i++)
    buffers[i] = allocate_white(BUFFER_WORDS);
}

static void kill_buffers(void) {
  for (size_t i = 0; i < BUFFERS; i++)
    kill_at(buffers[i]);
}

static void keep_slabs(void) {
  allocate_buffers();
  kill_buffers();
  collect();
  assert_true(fixed_slabs() > BUFFERS);
}

TEST(buffers_that_keep_coming_get_the_same_places) {
  keep_slabs();
  allocate_buffers();
  const ta_word *const last = buffers[BUFFERS - 1];
  for (int cycle = 0; cycle < 5; cycle++) {
    kill_buffers();
    collect();
    assert_int_equal(ta_depot_figures(&world.depot).warm_slabs, 0);
    allocate_buffers();
    assert_ptr_equal(buffers[BUFFERS - 1], last);
  }
}

TEST(kept_slabs_go_in_the_first_cycle_without_allocation) {
  keep_slabs();
  collect();
  assert_int_equal(fixed_slabs(), 0);
}

TEST(kept_slabs_serve_small_blocks_before_the_system_does) {
  keep_slabs();
  const size_t mappings = kernel.mappings;
  for (size_t i = 0; i < BUFFERS * TA_SLAB_WORDS / 100 * 3 / 4; i++)
    allocate_white(100);
  assert_int_equal(fixed_slabs(), 0);
  assert_int_equal(kernel.mappings, mappings);
}

TEST(nothing_is_shed_from_under_the_sweeper) {
  keep_slabs();
  begin_cycle();
  assert_false(ta_space_shed(&local->spaces[TA_FIXED]));
  assert_true(fixed_slabs() > BUFFERS);
}

TEST(a_space_with_a_recent_giant_keeps_nothing) {
  allocate_buffers();
  allocate_white(TA_GIANT_WORDS);
  kill_buffers();
  collect();
  assert_in_range(fixed_slabs(), TA_GIANT_WORDS / TA_SLAB_WORDS, BUFFERS / 2);
}

TEST(an_old_giant_is_never_kept) {
  ta_word *const giant = allocate_white(TA_GIANT_WORDS);
  collect();
  allocate_buffers();
  const size_t slabs = fixed_slabs();
  kill_at(giant);
  collect();
  assert_in_range(fixed_slabs(), BUFFERS, slabs - TA_GIANT_WORDS / TA_SLAB_WORDS);
}

TEST(a_block_does_not_pin_the_last_slab_of_a_giant) {
  enum { WORDS = TA_GIANT_WORDS + 100 };
  ta_word *const giant = allocate_white(WORDS);
  allocate_white(1000);
  kill_at(giant);
  collect();
  assert_ptr_equal(allocate_white(WORDS), giant);
}

TEST(one_step_frees_all_the_slabs_of_a_giant) {
  kill_at(allocate_white(TA_GIANT_WORDS + 100));
  begin_cycle();
  ta_local_sweep(local, 1);
  assert_int_equal(fixed_slabs(), 0);
}

#define RECLAIM_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      RECLAIM_TEST(buffers_that_keep_coming_get_the_same_places),
      RECLAIM_TEST(kept_slabs_go_in_the_first_cycle_without_allocation),
      RECLAIM_TEST(kept_slabs_serve_small_blocks_before_the_system_does),
      RECLAIM_TEST(nothing_is_shed_from_under_the_sweeper),
      RECLAIM_TEST(a_space_with_a_recent_giant_keeps_nothing),
      RECLAIM_TEST(an_old_giant_is_never_kept),
      RECLAIM_TEST(a_block_does_not_pin_the_last_slab_of_a_giant),
      RECLAIM_TEST(one_step_frees_all_the_slabs_of_a_giant),
  };
  return cmocka_run_group_tests_name("reclaim", tests, NULL, NULL);
}
