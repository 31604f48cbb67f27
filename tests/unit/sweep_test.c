/* The model fails a test in which a finaliser runs twice, late, or not at all. */
#include "tests/unit/rig.h"

static void assert_hole(const ta_word *hole, size_t words) {
  assert_int_equal(*hole, ta_hole_header(words));
  rig_check();
}

TEST(a_run_of_dead_blocks_holes_and_fragments_becomes_one_hole) {
  LAYOUT(rig.space, LIVE(2), FREE(3), DEAD(4), FREE(1), DEAD(2), FREE(LARGE), DEAD(5), LIVE(2));
  rig_begin_sweep();
  rig_sweep(3);
  assert_ptr_equal(rig.model.cursor, rig.at[7]);
  assert_hole(rig.at[1], 15 + LARGE);
}

TEST(a_run_ends_with_its_chunk) {
  LAYOUT(rig.space, DEAD(4), DEAD(4));
  LAYOUT(rig.space + 9, DEAD(4));
  rig_collect();
  assert_hole(rig.space, 8);
  assert_hole(rig.space + 9, 4);
}

TEST(a_lone_fragment_stays_one) {
  LAYOUT(rig.space, LIVE(2), FREE(1), LIVE(2));
  rig_collect();
  assert_int_equal(*rig.at[1], TA_FRAGMENT);
  rig_check();
}

TEST(a_custom_block_may_have_no_finaliser) {
  rig_grow(rig.space, 4);
  rig_allocate(4, MODEL_CUSTOM);
  rig.model.blocks[0].reachable = false;
  rig_collect();
  assert_hole(rig.space, 4);
}

TEST(sweeping_needs_no_node) {
  LAYOUT(rig.space, DEAD(LEAF_WORDS), LIVE(2), DEAD(3), LIVE(LEAF_WORDS), DEAD(LARGE));
  rig.nodes_left = 0;
  rig_collect();
  assert_int_equal(rig.heap.free_words, LEAF_WORDS + 3 + LARGE);
  rig_check();
}

TEST(a_noted_hole_that_was_allocated_is_left_alone) {
  LAYOUT(rig.space, FREE(3), DEAD(4));
  rig_begin_sweep();
  rig_sweep(1);
  rig_allocate(3, MODEL_RECORD);
  rig_sweep(1);
  assert_hole(rig.at[1], 4);
}

TEST(the_rest_of_a_noted_hole_is_joined_while_it_is_the_bump_region) {
  LAYOUT(rig.space, FREE(2 * LARGE), DEAD(4));
  rig_begin_sweep();
  rig_sweep(1);
  rig_allocate(5, MODEL_RECORD);
  rig_sweep(1);
  assert_hole(rig.space + 5, 2 * LARGE - 1);
}

TEST(the_rest_of_a_noted_hole_is_joined_after_the_bump_region_closes) {
  LAYOUT(rig.space, FREE(2 * LARGE), DEAD(4));
  rig_begin_sweep();
  rig_allocate(5, MODEL_RECORD);
  rig_sweep(2);
  rig_allocate(5, MODEL_RECORD);
  ta_heap_close_bump(&rig.heap);
  rig_sweep(1);
  assert_hole(rig.space + 10, 2 * LARGE - 6);
}

TEST(a_bump_region_ahead_of_the_cursor_is_absorbed) {
  LAYOUT(rig.space, FREE(2 * LARGE));
  rig_allocate(5, MODEL_FINALISED);
  rig.model.blocks[0].reachable = false;
  rig_collect();
  assert_hole(rig.space, 2 * LARGE);
}

TEST(the_allowance_pays_for_each_dead_block_after_the_first) {
  LAYOUT(rig.space, DEAD(2), DEAD(2), FREE(3), DEAD(2), LIVE(2));
  rig_begin_sweep();
  rig.heap.sweep_allowance = 5;
  rig_sweep(1);
  assert_int_equal(rig.heap.sweep_allowance, 3);
  assert_hole(rig.space, 9);
}

TEST(a_spent_allowance_parks_the_hole_and_the_next_call_extends_it) {
  LAYOUT(rig.space, DEAD(2), DEAD(3), DEAD(4), DEAD(5), LIVE(2));
  rig_begin_sweep();
  rig.heap.sweep_allowance = 1;
  for (size_t next = 2; next <= 3; next++) {
    rig_sweep(1);
    assert_ptr_equal(rig.model.cursor, rig.at[next]);
    assert_ptr_equal(rig.heap.bump, rig.space);
    assert_int_equal(rig.heap.bump_words, rig.at[next] - rig.space);
    rig_check();
  }
  rig_sweep(1);
  assert_hole(rig.space, 14);
}

TEST(a_parked_hole_serves_requests_and_its_rest_is_still_joined) {
  LAYOUT(rig.space, DEAD(10), DEAD(4));
  rig_begin_sweep();
  rig.heap.sweep_allowance = 0;
  rig_sweep(1);
  assert_ptr_equal(rig_allocate(3, MODEL_RECORD), rig.space);
  assert_null(rig_allocate(8, MODEL_RECORD));
  rig_sweep(1);
  assert_hole(rig.space + 3, 11);
}

TEST(a_call_never_stops_after_a_lone_fragment) {
  LAYOUT(rig.space, FREE(1), DEAD(3), DEAD(4));
  rig_begin_sweep();
  rig.heap.sweep_allowance = 0;
  rig_sweep(1);
  assert_ptr_equal(rig.model.cursor, rig.at[2]);
  assert_hole(rig.space, 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(a_run_of_dead_blocks_holes_and_fragments_becomes_one_hole),
      RIG_TEST(a_run_ends_with_its_chunk),
      RIG_TEST(a_lone_fragment_stays_one),
      RIG_TEST(a_custom_block_may_have_no_finaliser),
      RIG_TEST(sweeping_needs_no_node),
      RIG_TEST(a_noted_hole_that_was_allocated_is_left_alone),
      RIG_TEST(the_rest_of_a_noted_hole_is_joined_while_it_is_the_bump_region),
      RIG_TEST(the_rest_of_a_noted_hole_is_joined_after_the_bump_region_closes),
      RIG_TEST(a_bump_region_ahead_of_the_cursor_is_absorbed),
      RIG_TEST(the_allowance_pays_for_each_dead_block_after_the_first),
      RIG_TEST(a_spent_allowance_parks_the_hole_and_the_next_call_extends_it),
      RIG_TEST(a_parked_hole_serves_requests_and_its_rest_is_still_joined),
      RIG_TEST(a_call_never_stops_after_a_lone_fragment),
  };
  return cmocka_run_group_tests_name("sweep", tests, NULL, NULL);
}
