#include "tests/unit/rig.h"

static struct ta_holes *const holes = &rig.heap.holes;
static struct ta_buckets *const buckets = &rig.heap.holes.buckets;

enum { PLACES = 96, WORDS = 3 };

/* Several to a leaf, over more leaves than one node holds. */
static ta_word *place(size_t index) {
  return rig.space + index * (LEAF_WORDS / 4);
}

static void assert_drains_in_order(const bool present[PLACES]) {
  for (size_t i = 0; i < PLACES; i++)
    if (present[i])
      assert_ptr_equal(ta_buckets_take(buckets, WORDS), place(i));
  assert_int_equal(ta_buckets_smallest_fit(buckets, TA_MIN_HOLE_WORDS), 0);
}

TEST(holes_come_out_in_address_order_whatever_went_before) {
  rig_add_chunk(rig.space, PLACES * LEAF_WORDS / 4);
  for (size_t round = 0; round < 200; round++) {
    bool present[PLACES] = {false};
    for (size_t change = 0; change < 2 * round; change++) {
      const size_t i = rig_random(PLACES);
      if (present[i])
        ta_buckets_remove(buckets, &holes->radix, place(i), WORDS);
      else
        ta_buckets_insert(buckets, &holes->radix, place(i), WORDS);
      present[i] = !present[i];
    }
    assert_drains_in_order(present);
  }
}

TEST(a_hole_may_start_at_either_end_of_a_leaf) {
  LAYOUT(rig.space, FREE(WORDS), LIVE(LEAF_WORDS - WORDS - 1), FREE(WORDS), LIVE(2), FREE(WORDS));
  rig_check();
  for (size_t i = 0; i <= 4; i += 2)
    assert_ptr_equal(ta_buckets_take(buckets, WORDS), rig.at[i]);
}

TEST(a_finger_left_in_a_taken_hole_is_not_followed) {
  rig_add_chunk(rig.space, LEAF_WORDS);
  ta_holes_insert(holes, place(1), WORDS);
  ta_holes_insert(holes, place(0), WORDS);
  ta_word *taken = ta_buckets_take(buckets, WORDS);
  taken[1] = 1;
  ta_holes_insert(holes, place(2), WORDS);
  assert_int_equal(taken[1], 1);
  assert_drains_in_order((const bool[PLACES]){false, true, true});
}

TEST(smallest_fit_skips_empty_buckets) {
  LAYOUT(rig.space, FREE(LARGE - 1), LIVE(2), FREE(4));
  assert_int_equal(ta_buckets_smallest_fit(buckets, 2), 4);
  assert_int_equal(ta_buckets_smallest_fit(buckets, 4), 4);
  assert_int_equal(ta_buckets_smallest_fit(buckets, 5), LARGE - 1);
  ta_holes_remove(holes, rig.at[0]);
  assert_int_equal(ta_buckets_smallest_fit(buckets, 5), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(holes_come_out_in_address_order_whatever_went_before),
      RIG_TEST(a_hole_may_start_at_either_end_of_a_leaf),
      RIG_TEST(a_finger_left_in_a_taken_hole_is_not_followed),
      RIG_TEST(smallest_fit_skips_empty_buckets),
  };
  return cmocka_run_group_tests_name("buckets", tests, NULL, NULL);
}
