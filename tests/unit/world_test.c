/* What the heaps of domains decide: whom to adopt, and what to move. fuzz/domains checks that they
 * stay sound, whatever they decide. */
#include "tests/unit/unit.h"

#include "alloc/domains/evacuate.h"
#include "tests/unit/one_world.h"
#include "tests/unit/rig.h"

enum { MOST_BLOCKS = 80000, SEEDS = 8 };

static struct ta_evacuation evacuation;

/* The headers of the blocks in order of allocation, or NULL for those that were killed. */
static ta_word *blocks[MOST_BLOCKS];
static size_t block_count;

static int setup(void **state) {
  block_count = 0;
  return open_world(state);
}

static void allocate_in(struct ta_local *heap, size_t words) {
  ta_word *const block = ta_local_allocate(heap, words, TA_DENSE);
  assert_true(block != NULL && block_count < MOST_BLOCKS);
  block[0] = ta_header(words, TA_WHITE, TA_ABSTRACT_TAG);
  block[words - 1] = block_count;
  blocks[block_count++] = block;
}

static size_t slabs_of(const struct ta_local *heap) {
  return ta_local_figures(heap).words / TA_SLAB_WORDS;
}

static void kill_block(size_t number) {
  *blocks[number] |= dead;
  blocks[number] = NULL;
}

/* As Gc.compact does. Returns how many blocks moved, of those from number `first` up. */
static size_t compact_from(size_t first) {
  collect();
  begin_cycle();
  ta_evacuate(&evacuation, local);
  size_t moved = 0;
  for (size_t i = 0; i < block_count; i++) {
    if (blocks[i] == NULL)
      continue;
    ta_word *const block =
        (ta_word *)ta_evacuation_forward(&evacuation, &world, (ta_word)(blocks[i] + 1)) - 1;
    assert_int_equal(block[ta_words(*block) - 1], i);
    moved += i >= first && block != blocks[i];
    blocks[i] = block;
  }
  ta_evacuation_sweep(local);
  ta_evacuation_clear(&evacuation, &world);
  ta_local_sweep(local, SIZE_MAX);
  return moved;
}

static size_t compact(void) {
  return compact_from(0);
}

/* Allocates blocks of 2 to `most_words`, and lets one in `one_in` live. */
static void scatter(size_t count, size_t most_words, size_t one_in) {
  const size_t first = block_count;
  for (size_t i = 0; i < count; i++)
    allocate_in(local, 2 + rig_random(most_words - 1));
  for (size_t i = first; i < block_count; i++)
    if (rig_random(one_in) != 0)
      kill_block(i);
}

/* Leaves holes of 10 words between live blocks of 20. */
static void leave_useless_holes(size_t pairs) {
  for (size_t i = 0; i < pairs; i++) {
    allocate_in(local, 20);
    allocate_in(local, 10);
  }
  for (size_t i = 0; i < pairs; i++)
    kill_block(block_count - 1 - 2 * i);
}

static void assert_compact(void) {
  const size_t live_words = ta_local_figures(local).used_words[TA_MOVABLE];
  assert_in_range(slabs_of(local), 1, (live_words + live_words / 8) / TA_SLAB_WORDS + 2);
}

TEST(a_full_heap_is_not_moved) {
  /* Each lane ends part-filled, but in a heap of this size that is too little to move for. */
  scatter(MOST_BLOCKS, TA_MOST_MOVABLE_WORDS, 1);
  assert_int_equal(compact(), 0);
  assert_compact();
}

TEST(a_heap_moves_if_that_frees_a_few_percent_of_it) {
  scatter(MOST_BLOCKS / 20, TA_MOST_MOVABLE_WORDS, 10);
  scatter(MOST_BLOCKS - block_count, TA_MOST_MOVABLE_WORDS, 1);
  assert_true(compact() > 0);
}

TEST(a_sparse_heap_shrinks_to_its_live_words_and_then_stays) {
  for (uint64_t i = 0; i < SEEDS; i++) {
    close_world(NULL);
    setup(NULL);
    rig.seed = i;
    scatter(i % 2 == 0 ? 8000 : 40000, i % 2 == 0 ? TA_MOST_MOVABLE_WORDS : 12, 2 + i);
    collect();
    const size_t slabs = slabs_of(local);
    compact();
    assert_true(slabs_of(local) < slabs * 2 / 3);
    assert_compact();
    /* Rounding may leave the blocks of a slab or two for a second pass. */
    const size_t blocks_in_slab = ta_local_figures(local).blocks[TA_MOVABLE] / slabs_of(local);
    assert_in_range(compact(), 0, 2 * blocks_in_slab);
  }
}

TEST(only_the_sparse_part_of_a_heap_moves) {
  scatter(4000, TA_MOST_MOVABLE_WORDS, 10);
  const size_t first_dense = block_count;
  scatter(4000, TA_MOST_MOVABLE_WORDS, 1);
  /* Two slabs are part dense, and part sparse or unused. So is each lane. */
  assert_in_range(compact_from(first_dense), 0,
                  2 * TA_SLAB_WORDS / (TA_MOST_MOVABLE_WORDS / 2) +
                      4000 * TA_MOST_LANE_WORDS / TA_MOST_MOVABLE_WORDS);
  assert_compact();
}

TEST(slabs_whose_holes_are_too_small_move_to_new_ones) {
  leave_useless_holes(8000);
  compact();
  assert_compact();
}

TEST(a_small_hole_across_its_end_does_not_make_a_full_slab_wasteful) {
  enum { WORDS = 20, BLOCKS_IN_SLAB = TA_SLAB_WORDS / WORDS };
  leave_useless_holes(16000);
  const size_t first_dense = block_count;
  while (block_count < first_dense + (size_t)10 * BLOCKS_IN_SLAB)
    allocate_in(local, WORDS);
  size_t crossings = 0;
  for (size_t i = first_dense; i < block_count; i++) {
    if ((uintptr_t)blocks[i] / TA_SLAB_BYTES !=
        (uintptr_t)(blocks[i] + WORDS - 1) / TA_SLAB_BYTES) {
      kill_block(i);
      crossings++;
    }
  }
  assert_true(crossings >= 4);
  assert_in_range(compact_from(first_dense), 0, 2 * BLOCKS_IN_SLAB);
}

TEST(blocks_stay_where_they_are_if_there_is_no_memory_to_move_them_to) {
  leave_useless_holes(8000);
  ta_depot_give_back_all(&world.depot);
  kernel.largest_bytes = 0;
  assert_in_range(compact(), 0, 8000 / 2);
}

TEST(large_blocks_do_not_move_however_sparse) {
  for (size_t i = 0; i < 1000; i++)
    allocate_in(local, TA_MOST_MOVABLE_WORDS + 1);
  for (size_t i = 0; i < block_count; i++)
    if (i % 10 != 0)
      kill_block(i);
  assert_int_equal(compact(), 0);
}

static void leave_orphan(size_t words) {
  struct ta_local *const heap = ta_world_open(&world, LEAST_LANE_SLABS);
  allocate_in(heap, words);
  ta_world_close(heap);
}

TEST(a_heap_sweeps_before_it_grows) {
  scatter(4000, TA_MOST_MOVABLE_WORDS, SIZE_MAX);
  const size_t slabs = slabs_of(local);
  begin_cycle();
  scatter(3000, TA_MOST_MOVABLE_WORDS, 1);
  assert_int_equal(ta_depot_figures(&world.depot).peak_slabs, slabs);
}

TEST(a_heap_adopts_an_orphan_with_room_before_it_grows) {
  leave_orphan(2);
  leave_orphan(1000);
  allocate_in(local, 2);
  assert_int_equal(world.orphans, 1);
  assert_int_equal(ta_depot_figures(&world.depot).lent_slabs, 2);
  assert_ptr_equal(blocks[2], blocks[0] + 2);
}

TEST(orphans_are_shared_among_the_domains_that_allocate) {
  struct ta_local *const idle = ta_world_open(&world, LEAST_LANE_SLABS);
  struct ta_local *const busy = ta_world_open(&world, LEAST_LANE_SLABS);
  for (size_t i = 0; i < 100; i++) {
    allocate_in(local, 2);
    allocate_in(busy, 2);
  }
  enum { ENDING = 6 };
  struct ta_local *ending[ENDING];
  for (size_t i = 0; i < ENDING; i++)
    allocate_in(ending[i] = ta_world_open(&world, LEAST_LANE_SLABS), 2);
  for (size_t i = 0; i < ENDING; i++)
    ta_world_close(ending[i]);
  ta_world_turn_cycle(&world, dead, 3);
  assert_true(ta_world_begin_cycle(idle) && ta_world_begin_cycle(busy) &&
              ta_world_begin_cycle(local));
  assert_int_equal(slabs_of(idle), 0);
  assert_int_equal(slabs_of(busy), 1 + ENDING / 2);
  assert_int_equal(slabs_of(local), 1 + ENDING / 2);
  ta_local_sweep(busy, SIZE_MAX);
  ta_world_close(busy);
  ta_world_close(idle);
}

TEST(cycles_without_allocation_give_back_with_no_sweep_to_help) {
  for (size_t i = 0; i < 200; i++)
    allocate_in(local, TA_SLAB_WORDS);
  for (size_t i = 0; i < block_count; i++)
    kill_block(i);
  collect();
  for (int cycle = 0; cycle < 2 * TA_LEAST_PATIENCE; cycle++)
    begin_cycle();
  assert_in_range(ta_depot_figures(&world.depot).warm_slabs, 0, TA_HUGE_PAGE_BYTES / TA_SLAB_BYTES);
}

static size_t count_nodes(const struct ta_space *space) {
  size_t nodes = 0;
  for (const struct ta_node *node = space->heap.holes.radix.root; node; node = ta_radix_next(node))
    nodes++;
  return nodes;
}

TEST(a_giant_block_needs_few_nodes_and_leaves_none) {
  const struct ta_space *const space = &local->spaces[TA_FIXED];
  static const size_t tails[] = {0, 1, 2, TA_SLAB_WORDS - 1};
  for (size_t i = 0; i < sizeof tails / sizeof *tails; i++) {
    allocate_in(local, (size_t)1000 * TA_SLAB_WORDS - tails[i]);
    assert_in_range(count_nodes(space), 3, 12);
    const struct ta_chunk chunk = ta_space_chunk_from(space, NULL);
    assert_ptr_equal(chunk.start, blocks[i]);
    assert_int_equal(chunk.end - chunk.start, 1000 * TA_SLAB_WORDS);
    collect();
    assert_int_equal(slabs_of(local), 1000);
    kill_block(i);
    collect();
    assert_in_range(slabs_of(local), 0, 1); /* a fragment may wait for the next sweep */
    collect();
    assert_int_equal(slabs_of(local), 0);
    assert_int_equal(count_nodes(space), 0);
  }
}

TEST(without_memory_a_small_block_takes_a_hole_among_large_ones) {
  allocate_in(local, TA_SLAB_WORDS / 2);
  kernel.largest_bytes = 0;
  const size_t free_words = ta_local_figures(local).free_words;
  size_t taken_words = 0;
  for (ta_word *block; (block = ta_local_allocate(local, 64, TA_DENSE)) != NULL; taken_words += 64)
    *block = ta_header(64, TA_WHITE, TA_ABSTRACT_TAG);
  assert_true(free_words > 0 && taken_words >= free_words);
  assert_int_equal(ta_local_figures(local).free_words, 0);
}

TEST(after_a_refusal_the_system_is_asked_again_but_seldom) {
  enum { BLOCKS = 10000 };
  /* These take all of a unit, and the hole after them is too short to give up its slabs. */
  allocate_in(local, (size_t)2 * TA_SLAB_WORDS);
  allocate_in(local, (size_t)2 * TA_SLAB_WORDS);
  ta_depot_give_back_all(&world.depot);
  kernel.largest_bytes = kernel.mappings = 0;
  for (size_t i = 0; i < BLOCKS; i++)
    allocate_in(local, 2);
  assert_int_equal(local->spaces[TA_MOVABLE].slabs, 0);
  assert_in_range(kernel.mappings, 1, BLOCKS / 50);
  kernel_reset();
  for (size_t i = 0; i < BLOCKS / 2; i++)
    allocate_in(local, 2);
  assert_true(local->spaces[TA_MOVABLE].blocks > 0);
}

#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, setup, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      WORLD_TEST(a_full_heap_is_not_moved),
      WORLD_TEST(a_heap_moves_if_that_frees_a_few_percent_of_it),
      WORLD_TEST(a_sparse_heap_shrinks_to_its_live_words_and_then_stays),
      WORLD_TEST(only_the_sparse_part_of_a_heap_moves),
      WORLD_TEST(slabs_whose_holes_are_too_small_move_to_new_ones),
      WORLD_TEST(a_small_hole_across_its_end_does_not_make_a_full_slab_wasteful),
      WORLD_TEST(blocks_stay_where_they_are_if_there_is_no_memory_to_move_them_to),
      WORLD_TEST(large_blocks_do_not_move_however_sparse),
      WORLD_TEST(a_giant_block_needs_few_nodes_and_leaves_none),
      WORLD_TEST(without_memory_a_small_block_takes_a_hole_among_large_ones),
      WORLD_TEST(after_a_refusal_the_system_is_asked_again_but_seldom),
      WORLD_TEST(a_heap_sweeps_before_it_grows),
      WORLD_TEST(a_heap_adopts_an_orphan_with_room_before_it_grows),
      WORLD_TEST(orphans_are_shared_among_the_domains_that_allocate),
      WORLD_TEST(cycles_without_allocation_give_back_with_no_sweep_to_help),
  };
  return cmocka_run_group_tests_name("world", tests, NULL, NULL);
}
