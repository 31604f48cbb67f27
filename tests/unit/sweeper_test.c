/* OCaml 5's sweeper on the leaves that strain its counts, and where two leaves meet. fuzz/domains
 * tries all the others. */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"
#include "tests/unit/rig.h"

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

static size_t finalised_blocks;

static void count_finalised(__attribute__((unused)) intptr_t value) {
  finalised_blocks++;
}

TEST(a_lane_has_any_kind_of_block_at_any_place_in_a_group) {
  static const struct ta_custom_operations operations = {"counted", count_finalised};
  enum { WORDS = 4 };
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  ta_word *const slab = take_slab(space);
  ta_radix_leaf(&space->heap.holes.radix, slab)->lane_words = WORDS;
  struct ta_swept expected = {0};
  size_t dead_customs = 0;
  for (size_t i = 0, words; i < TA_SLAB_WORDS; i += words) {
    words = rig_random(20) == 0 && i + WORDS < TA_SLAB_WORDS ? 2 * WORDS : WORDS;
    const enum ta_colour colour = (enum ta_colour)(rig_random(4) << 8);
    const unsigned tag = (unsigned[]){0, TA_CUSTOM_TAG - 1, TA_CUSTOM_TAG}[rig_random(3)];
    slab[i] = ta_header(words, colour, tag);
    slab[i + 1] = (ta_word)&operations;
    if (ta_is_unmarkable_hole(slab[i]))
      ta_heap_add_free(&space->heap, slab + i, words);
    else
      *(colour == dead ? &expected.dead_words : &expected.live_words) += words;
    expected.dead_blocks += colour == dead;
    dead_customs += colour == dead && tag == TA_CUSTOM_TAG;
  }
  const struct ta_swept swept = sweep(space, slab);
  assert_memory_equal(&swept, &expected, sizeof swept);
  assert_int_equal(finalised_blocks, dead_customs);
  assert_int_equal(space->heap.free_words, TA_SLAB_WORDS - expected.live_words);
}

/* Sweeps a slab that ends in a hole across its end, and then allocates all but 10 words of that.
 * The block after the hole is dead or alive. Returns the header of those words. */
static ta_word *cut_hole_behind_sweeper(enum ta_colour colour) {
  enum { WORDS = 3000 };
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  ta_word *blocks[5];
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = ta_space_allocate(space, WORDS + i, TA_FROM_SYSTEM);
    *blocks[i] = ta_header(WORDS + i, i == 2 ? dead : i == 3 ? colour : TA_WHITE, 0);
  }
  begin_cycle();
  ta_local_sweep(local, 1);
  assert_ptr_equal(space->cursor, blocks[3]);
  assert_ptr_equal(ta_space_allocate(space, WORDS + 2 - 10, TA_FROM_SYSTEM), blocks[2]);
  *blocks[2] = ta_header(WORDS + 2 - 10, TA_WHITE, 0);
  ta_local_sweep(local, SIZE_MAX);
  return blocks[3] - 10;
}

TEST(a_hole_behind_the_sweeper_in_its_next_leaf_stays_listed) {
  const ta_word *const rest = cut_hole_behind_sweeper(TA_WHITE);
  assert_ptr_equal(ta_heap_allocate(&local->spaces[TA_MOVABLE].heap, 10), rest);
}

TEST(what_is_left_of_the_last_hole_is_joined_to_the_next_run) {
  assert_int_equal(ta_words(*cut_hole_behind_sweeper(dead)), 10 + 3003);
}

#define SWEEPER_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      SWEEPER_TEST(the_most_runs_that_a_leaf_can_have_all_fit),
      SWEEPER_TEST(the_most_dead_blocks_and_holes_are_counted_apart),
      SWEEPER_TEST(a_hole_behind_the_sweeper_in_its_next_leaf_stays_listed),
      SWEEPER_TEST(what_is_left_of_the_last_hole_is_joined_to_the_next_run),
      SWEEPER_TEST(a_lane_has_any_kind_of_block_at_any_place_in_a_group),
  };
  return cmocka_run_group_tests_name("sweeper", tests, NULL, NULL);
}
