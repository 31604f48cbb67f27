/* Where small blocks go: when they get lanes, and when those are dissolved. fuzz/domains checks
 * that the heap stays sound meanwhile. */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"
#include "tests/unit/rig.h"

enum { MOST_BLOCKS = 200000, MOST_SLABS = 4000 };

static struct ta_space *space;
static ta_word *blocks[MOST_BLOCKS];

static int setup(void **state) {
  open_world(state);
  space = &local->spaces[TA_MOVABLE];
  return 0;
}

static ta_word *allocate(size_t words) {
  ta_word *const block = try_to_allocate_white(words);
  assert_true(block != NULL && space->slabs < MOST_SLABS);
  return block;
}

static size_t lane_of(const ta_word *block) {
  return ta_radix_leaf(&space->heap.holes.radix, block)->lane_words;
}

static void grow_until_lanes_begin(void) {
  while (space->mixes)
    allocate(TA_MOST_MOVABLE_WORDS);
}

/* Fills lanes with blocks of `words`, and lets one in `one_in` live. */
static void thin_out(size_t count, size_t words, size_t one_in) {
  for (size_t i = 0; i < count; i++)
    blocks[i] = allocate(words);
  for (size_t i = 0; i < count; i++)
    if (i % one_in != 0)
      *blocks[i] |= dead;
  collect();
}

TEST(a_small_heap_has_all_sizes_in_one_slab) {
  for (size_t words = 2; words <= 2 * (size_t)TA_MOST_LANE_WORDS; words++)
    assert_int_equal(lane_of(allocate(words)), 0);
  assert_int_equal(space->slabs, 1);
}

TEST(new_slabs_are_not_joined_to_the_rest_of_a_lane) {
  enum { REST_WORDS = 6, WORDS = 100 };
  ta_word *const slab = allocate(3);
  struct ta_heap *const heap = &space->heap;
  ta_heap_withdraw(heap, slab + 3);
  ta_radix_leaf(&heap->holes.radix, slab)->lane_words = 3;
  slab[3] = ta_header(TA_SLAB_WORDS - 3 - REST_WORDS, TA_WHITE, TA_ABSTRACT_TAG);
  ta_heap_add_free(heap, slab + TA_SLAB_WORDS - REST_WORDS, REST_WORDS);
  allocate(2);
  assert_int_equal(heap->bump_words, REST_WORDS - 2);
  ta_word *const block = ta_space_allocate(space, WORDS, TA_FROM_SYSTEM);
  assert_ptr_equal(block, slab + TA_SLAB_WORDS);
  *block = ta_header(WORDS, TA_WHITE, TA_ABSTRACT_TAG);
}

TEST(the_cells_of_a_list_lie_together_whatever_its_elements_are) {
  grow_until_lanes_begin();
  const ta_word *previous = allocate(3);
  size_t jumps = 0;
  for (size_t i = 0; i < 10000; i++) {
    allocate(4 + rig_random(40));
    const ta_word *const cell = allocate(3);
    jumps += cell != previous + 3;
    previous = cell;
  }
  assert_in_range(jumps, 1, 3 * 10000 / TA_SLAB_WORDS + 1);
}

TEST(the_holes_of_a_lane_are_filled_in_address_order) {
  grow_until_lanes_begin();
  const size_t count = 1500;
  for (size_t i = 0; i < count; i++)
    blocks[i] = allocate(5);
  size_t holes = 0;
  /* The first block lives, or its hole would be joined to one of the slab before. */
  for (size_t i = 1; i < count; i++) {
    if (rig_random(3) != 0) {
      *blocks[i] |= dead;
      blocks[holes++] = blocks[i];
    }
  }
  collect();
  for (size_t i = 0; i < holes; i++)
    assert_ptr_equal(allocate(5), blocks[i]);
}

TEST(sizes_stay_apart_while_blocks_are_replaced_at_random) {
  grow_until_lanes_begin();
  const size_t count = 40000;
  for (size_t i = 0; i < count; i++)
    blocks[i] = allocate(2 + i % 12);
  for (int cycle = 0; cycle < 12; cycle++) {
    for (size_t step = 0; step < count / 2; step++) {
      const size_t i = rig_random(count);
      ta_word *const block = allocate(2 + i % 12);
      *blocks[i] |= dead;
      blocks[i] = block;
    }
    collect();
  }
  size_t strays = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t words = ta_words(*blocks[i]);
    strays += lane_of(blocks[i]) != (words <= TA_MOST_LANE_WORDS ? words : 0);
  }
  /* Small blocks also fill what is left over between larger ones. */
  assert_in_range(strays, 0, count / 10);
}

TEST(the_lanes_of_a_size_that_has_gone_out_of_use_serve_other_sizes) {
  grow_until_lanes_begin();
  thin_out(MOST_BLOCKS, 3, 16);
  const size_t slabs = ta_depot_figures(&world.depot).peak_slabs;
  for (size_t words = 0; words < slabs * TA_SLAB_WORDS / 4; words += 7 + 20) {
    allocate(7);
    allocate(20);
  }
  assert_in_range(space->slabs, 1, slabs);
}

TEST(small_blocks_go_on_using_the_slabs_that_they_filled_before_there_were_lanes) {
  size_t count = 0;
  while (space->mixes)
    blocks[count++] = allocate(3);
  for (size_t i = 0; i < count; i++)
    if (i % 8 != 0)
      *blocks[i] |= dead;
  collect();
  const size_t slabs = space->slabs;
  for (size_t i = 0; i < count / 8 * 7; i++)
    allocate(3);
  assert_int_equal(space->slabs, slabs);
}

TEST(small_blocks_that_are_owed_room_do_not_take_whole_slabs_for_it) {
  while (space->slabs < 64)
    allocate(TA_MOST_MOVABLE_WORDS);
  for (size_t words = 3; words <= 4; words++) {
    while (space->heap.bump_words < 2 * (size_t)TA_SLAB_WORDS)
      allocate(TA_MOST_MOVABLE_WORDS);
    space->owed_words = TA_SLAB_WORDS;
    if (words == 4)
      ta_heap_close_bump(&space->heap);
    for (size_t i = 0; i < TA_SLAB_WORDS / 8; i++)
      blocks[i] = allocate(words);
    assert_int_equal(space->owed_words, 0);
    assert_int_equal(lane_of(blocks[TA_SLAB_WORDS / 8 - 1]), words);
  }
}

TEST(a_hole_across_a_boundary_gives_a_lane_only_if_it_covers_a_slab) {
  ta_word *const start = allocate(TA_MOST_MOVABLE_WORDS);
  for (ta_word *block = start; space->slabs < 4; block = allocate(TA_MOST_MOVABLE_WORDS))
    if (block > start + TA_SLAB_WORDS / 2 && block < start + 7 * TA_SLAB_WORDS / 4)
      *block |= dead;
  collect();
  ta_word *const hole = ta_tree_lowest_fit(&space->heap.holes.radix, TA_SLAB_WORDS);
  assert_true(hole > start && hole < start + TA_SLAB_WORDS);
  assert_false(ta_lanes_claim_any(&space->heap, 3));
  assert_ptr_equal(ta_tree_lowest_fit(&space->heap.holes.radix, TA_SLAB_WORDS), hole);
}

TEST(one_step_of_dissolving_does_a_bounded_amount_of_work) {
  grow_until_lanes_begin();
  thin_out(MOST_BLOCKS, 3, 16);
  const size_t lanes = MOST_BLOCKS * 3 / TA_SLAB_WORDS;
  while (space->slabs < 2500)
    allocate(TA_MOST_MOVABLE_WORDS);
  size_t steps = 0;
  for (uintptr_t address = 0; address != UINTPTR_MAX; steps++)
    address = ta_lanes_dissolve_some(&space->heap, address);
  assert_true(steps >= 3 && steps <= lanes / 16 + 4);
  assert_int_equal(lane_of(blocks[MOST_BLOCKS - 16]), 0);
}

TEST(holes_that_are_too_small_do_not_keep_a_heap_from_growing) {
  grow_until_lanes_begin();
  thin_out(MOST_BLOCKS, 4, 2);
  for (int round = 0; round < 2; round++) {
    const size_t slabs = space->slabs;
    while (space->slabs < slabs + 10)
      assert_int_equal(lane_of(allocate(TA_MOST_MOVABLE_WORDS)), 0);
    ta_space_mix_all(space);
  }
  assert_true(space->heap.free_words >= (size_t)MOST_BLOCKS / 2 * 4);
}

TEST(small_blocks_fill_the_holes_of_larger_ones_that_have_gone_out_of_use) {
  thin_out(30000, 20, 8);
  const size_t slabs = ta_depot_figures(&world.depot).peak_slabs;
  for (size_t words = 0; words < slabs * TA_SLAB_WORDS / 2; words += 5)
    allocate(5);
  assert_in_range(space->slabs, 1, slabs);
}

TEST(lanes_that_were_full_are_dissolved_once_they_have_holes) {
  grow_until_lanes_begin();
  const size_t half = MOST_BLOCKS / 2;
  for (size_t i = half; i < MOST_BLOCKS; i++)
    blocks[i] = allocate(6);
  thin_out(half, 8, 16);
  for (size_t i = 0; i < half / 16; i++)
    allocate(30);
  assert_int_equal(lane_of(blocks[4000]), 0);
  assert_int_equal(lane_of(blocks[half + 4000]), 6);
  for (size_t i = half; i < MOST_BLOCKS; i++)
    if (i % 16 != 0)
      *blocks[i] |= dead;
  collect();
  const size_t slabs = ta_depot_figures(&world.depot).peak_slabs;
  while (space->slabs <= slabs)
    allocate(30);
  assert_int_equal(lane_of(blocks[half + 4000]), 0);
}

TEST(a_block_is_refused_only_when_no_lane_has_room_for_it) {
  grow_until_lanes_begin();
  thin_out(1000, 4, 100);
  const size_t slabs = space->slabs;
  ta_depot_give_back_all(&world.depot);
  kernel.largest_bytes = 0;
  while (try_to_allocate_white(TA_MOST_MOVABLE_WORDS) != NULL)
    continue;
  assert_int_equal(lane_of(blocks[0]), 0);
  assert_true(space->slabs >= slabs && space->heap.free_words < 20 * (size_t)TA_MOST_MOVABLE_WORDS);
}

/* The sweeper stops at the first header past a slab's end, and the program allocates meanwhile. */
TEST(the_rest_of_a_hole_is_joined_to_what_the_sweeper_frees_next) {
  grow_until_lanes_begin();
  const size_t count = 3 * (size_t)TA_SLAB_WORDS / 4;
  for (size_t i = 0; i < count; i++)
    blocks[i] = allocate(4);
  size_t first = 1; /* of a slab that follows another lane */
  while ((uintptr_t)blocks[first] % TA_SLAB_BYTES != 0 || blocks[first] != blocks[first - 1] + 4)
    assert_true(++first < count - 10);
  for (size_t i = first - 10; i < first + 10; i++)
    *blocks[i] |= dead;
  begin_cycle();
  while (space->cursor < blocks[first])
    ta_local_sweep(local, 1);
  assert_ptr_equal(allocate(4), blocks[first - 10]);
  ta_local_sweep(local, SIZE_MAX);
  assert_true(ta_is_unmarkable_hole(*blocks[first - 9]));
  assert_int_equal(ta_words(*blocks[first - 9]), 19 * 4);
}

#define LANE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      LANE_TEST(a_small_heap_has_all_sizes_in_one_slab),
      LANE_TEST(new_slabs_are_not_joined_to_the_rest_of_a_lane),
      LANE_TEST(the_cells_of_a_list_lie_together_whatever_its_elements_are),
      LANE_TEST(the_holes_of_a_lane_are_filled_in_address_order),
      LANE_TEST(sizes_stay_apart_while_blocks_are_replaced_at_random),
      LANE_TEST(the_lanes_of_a_size_that_has_gone_out_of_use_serve_other_sizes),
      LANE_TEST(small_blocks_go_on_using_the_slabs_that_they_filled_before_there_were_lanes),
      LANE_TEST(small_blocks_that_are_owed_room_do_not_take_whole_slabs_for_it),
      LANE_TEST(a_hole_across_a_boundary_gives_a_lane_only_if_it_covers_a_slab),
      LANE_TEST(one_step_of_dissolving_does_a_bounded_amount_of_work),
      LANE_TEST(holes_that_are_too_small_do_not_keep_a_heap_from_growing),
      LANE_TEST(small_blocks_fill_the_holes_of_larger_ones_that_have_gone_out_of_use),
      LANE_TEST(lanes_that_were_full_are_dissolved_once_they_have_holes),
      LANE_TEST(a_block_is_refused_only_when_no_lane_has_room_for_it),
      LANE_TEST(the_rest_of_a_hole_is_joined_to_what_the_sweeper_frees_next),
  };
  return cmocka_run_group_tests_name("lanes", tests, NULL, NULL);
}
