#include "tests/unit/rig.h"

static struct ta_radix *const radix = &rig.heap.holes.radix;

/* The least size that shares the highest key. */
static const size_t giant = INT32_MAX;

TEST(an_empty_tree_has_no_fit) {
  assert_null(ta_tree_lowest_fit(radix, LARGE));
  LAYOUT(rig.space, LIVE(4));
  assert_null(ta_tree_lowest_fit(radix, LARGE));
}

TEST(the_lowest_fit_wins_over_a_closer_one) {
  LAYOUT(rig.space, FREE(LARGE), LIVE(2), FREE(LARGE + 9), LIVE(2), FREE(LARGE + 1));
  assert_ptr_equal(ta_tree_lowest_fit(radix, 2), rig.at[0]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, LARGE + 1), rig.at[2]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, LARGE + 9), rig.at[2]);
  assert_null(ta_tree_lowest_fit(radix, LARGE + 10));
}

TEST(next_fit_crosses_granules_leaves_and_chunks) {
  ta_word *const far = rig.space + SPACE_WORDS / 2;
  rig_grow(far, LARGE + 1);
  LAYOUT(rig.space, FREE(LARGE + 1), LIVE(2), FREE(LARGE), LIVE(2), FREE(LARGE + 1),
         LIVE(GRANULE_WORDS), FREE(LARGE + 1), LIVE(LEAF_WORDS), FREE(LARGE + 1));
  const ta_word *const fits[] = {rig.at[0], rig.at[4], rig.at[6], rig.at[8], far, NULL};
  for (size_t i = 0; fits[i] != NULL; i++)
    assert_ptr_equal(ta_tree_next_fit(radix, fits[i], LARGE + 1), fits[i + 1]);
}

TEST(maxima_fall_when_the_largest_hole_goes) {
  LAYOUT(rig.space, FREE(LARGE + 1), LIVE(2), FREE(LARGE + 3), LIVE(2), FREE(LARGE),
         LIVE(LEAF_WORDS), FREE(LARGE + 2));
  const size_t by_size[] = {2, 6, 0, 4};
  for (size_t i = 0; i < COUNT(by_size); i++) {
    const size_t words = LARGE + 3 - i;
    assert_ptr_equal(ta_tree_lowest_fit(radix, words), rig.at[by_size[i]]);
    ta_tree_remove(radix, rig.at[by_size[i]]);
    assert_null(ta_tree_lowest_fit(radix, words));
  }
  for (size_t i = 0; i < COUNT(by_size); i++)
    ta_tree_insert(radix, rig.at[by_size[i]]);
  rig_check();
}

/* Only the leaves that hold the headers are covered, which keeps this quick. */
TEST(holes_above_16_gib_are_told_apart) {
  const size_t sizes[] = {giant + 5, giant, giant + 9};
  ta_word *holes[COUNT(sizes)];
  for (size_t i = 0; i < COUNT(sizes); i++) {
    holes[i] = rig.space + i * (giant + 100);
    rig_add_chunk(holes[i], 2);
    ta_holes_insert(&rig.heap.holes, holes[i], sizes[i]);
  }
  assert_ptr_equal(ta_tree_lowest_fit(radix, giant), holes[0]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, giant + 5), holes[0]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, giant + 6), holes[2]);
  assert_null(ta_tree_lowest_fit(radix, giant + 10));
  ta_tree_remove(radix, holes[0]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, giant), holes[1]);
  assert_ptr_equal(ta_tree_lowest_fit(radix, giant + 1), holes[2]);
  ta_tree_remove(radix, holes[2]);
  assert_null(ta_tree_lowest_fit(radix, giant + 1));
}

TEST(a_hole_above_16_gib_is_cut_down_like_any_other) {
  rig_grow(rig.space, giant + 2000);
  assert_ptr_equal(rig_allocate(1500, MODEL_STRING), rig.space);
  assert_null(rig_allocate(giant + 501, MODEL_STRING));
  assert_ptr_equal(rig_allocate(1500, MODEL_STRING), rig.space + 1500);
  rig_check();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(an_empty_tree_has_no_fit),
      RIG_TEST(the_lowest_fit_wins_over_a_closer_one),
      RIG_TEST(next_fit_crosses_granules_leaves_and_chunks),
      RIG_TEST(maxima_fall_when_the_largest_hole_goes),
      RIG_TEST(holes_above_16_gib_are_told_apart),
      RIG_TEST(a_hole_above_16_gib_is_cut_down_like_any_other),
  };
  return cmocka_run_group_tests_name("tree", tests, NULL, NULL);
}
