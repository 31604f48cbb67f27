/* rig_allocate compares each place with the policy. These tests add what holds under any policy,
 * and what becomes of the rest of the hole. */
#include "tests/unit/rig.h"

static const size_t roomy = (size_t)8 * TA_BUMP_WORDS;

TEST(an_empty_heap_refuses) {
  assert_null(rig_allocate(2, MODEL_RECORD));
  assert_null(rig_allocate(roomy, MODEL_RECORD));
}

TEST(a_lone_hole_serves_every_size_up_to_its_own) {
  const size_t sizes[] = {2, 3, LARGE - 1, LARGE, TA_BUMP_WORDS, TA_BUMP_WORDS + 3};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    rig_grow(rig.space, sizes[i]);
    for (size_t words = 2; words <= sizes[i]; words++) {
      assert_null(rig_allocate(sizes[i] + 1, MODEL_RECORD));
      assert_non_null(rig_allocate(words, MODEL_RECORD));
      rig_check();
      rig.model.blocks[0].reachable = false;
      rig_collect();
      assert_int_equal(rig.heap.free_words, sizes[i]);
    }
    rig_remove_chunk(0);
  }
}

TEST(an_exact_hole_comes_before_the_bump_region) {
  LAYOUT(rig.space, FREE(roomy), LIVE(2), FREE(3));
  assert_ptr_equal(rig_allocate(4, MODEL_RECORD), rig.at[0]);
  assert_ptr_equal(rig_allocate(3, MODEL_RECORD), rig.at[2]);
  assert_ptr_equal(rig_allocate(3, MODEL_RECORD), rig.at[0] + 4);
  rig_check();
}

TEST(the_rest_of_a_hole_serves_the_next_requests_inline) {
  rig_grow(rig.space, roomy);
  assert_null(ta_heap_allocate_quickly(&rig.heap, 4));
  rig_allocate(4, MODEL_RECORD);
  assert_ptr_equal(ta_heap_allocate_quickly(&rig.heap, TA_BUMP_WORDS), rig.space + 4);
  assert_int_equal(rig.space[4 + TA_BUMP_WORDS], ta_hole_header(roomy - 4 - TA_BUMP_WORDS));
  assert_null(ta_heap_allocate_quickly(&rig.heap, TA_BUMP_WORDS + 1));
}

TEST(a_large_request_opens_no_bump_region) {
  rig_grow(rig.space, roomy);
  rig_allocate(4, MODEL_RECORD);
  assert_ptr_equal(rig_allocate(TA_BUMP_WORDS + 1, MODEL_RECORD), rig.space + 4);
  assert_int_equal(rig.heap.bump_words, 0);
  rig_check();
}

TEST(a_spare_word_becomes_a_fragment_and_is_not_counted) {
  rig_grow(rig.space, 6);
  rig.space[5] = ~(ta_word)0;
  rig_allocate(5, MODEL_RECORD);
  assert_int_equal(rig.space[5], TA_FRAGMENT);
  assert_int_equal(rig.heap.free_words, 0);
  rig.space[100] = ~(ta_word)0;
  rig_grow(rig.space + 100, 1);
  assert_int_equal(rig.space[100], TA_FRAGMENT);
  rig_check();
}

/* Leaves a bump region of three words between two live blocks, and makes a request that is too
 * large for it. Another hole of three words lies below or above it. Returns that region. */
static ta_word *abandon_three_words(bool is_other_below) {
  const struct rig_piece below = is_other_below ? FREE(3) : LIVE(3);
  const struct rig_piece above = is_other_below ? LIVE(3) : FREE(3);
  LAYOUT(rig.space, below, LIVE(2), FREE(LARGE + 3), LIVE(2), above, LIVE(2), FREE(roomy));
  assert_ptr_equal(rig_allocate(LARGE, MODEL_RECORD), rig.at[2]);
  const size_t free_words = rig.heap.free_words;
  assert_null(rig_allocate(roomy + 1, MODEL_RECORD));
  assert_int_equal(rig.heap.free_words, free_words);
  assert_ptr_equal(rig_allocate(4, MODEL_RECORD), rig.at[6]);
  rig_check();
  return rig.at[2] + LARGE;
}

TEST(a_small_rest_is_indexed_if_it_is_the_lowest_of_its_size) {
  const ta_word *const rest = abandon_three_words(false);
  assert_ptr_equal(rig_allocate(3, MODEL_RECORD), rest);
}

TEST(a_small_rest_behind_another_hole_waits_for_the_sweep) {
  const ta_word *const rest = abandon_three_words(true);
  for (size_t i = 0; i < 3; i++)
    assert_int_equal(rest[i], TA_FRAGMENT);
  assert_int_equal(rig.heap.free_words, 3 + roomy - 4);
  rig_collect();
  assert_int_equal(*rest, ta_hole_header(3));
  rig_check();
}

TEST(withdrawing_a_hole_drops_the_note_of_it_alone) {
  for (size_t i = 0; i < 2; i++)
    rig_grow(rig.space + i * 2 * roomy, roomy);
  rig.last_hole = (uintptr_t)(rig.space + 1);
  rig_remove_chunk(1);
  assert_int_equal(rig.last_hole, (uintptr_t)(rig.space + 1));
  rig_remove_chunk(0);
  assert_int_equal(rig.last_hole, 0);
  assert_int_equal(rig.heap.free_words, 0);
}

TEST(the_bump_region_can_be_withdrawn) {
  rig_grow(rig.space, roomy);
  rig_allocate(4, MODEL_RECORD);
  ta_heap_withdraw(&rig.heap, rig.space + 4);
  assert_int_equal(rig.heap.free_words, 0);
  assert_null(ta_heap_allocate(&rig.heap, 2));
}

TEST(a_reset_forgets_everything_and_touches_nothing) {
  LAYOUT(rig.space, FREE(roomy), LIVE(2), FREE(3), LIVE(2), FREE(LARGE));
  rig_allocate(4, MODEL_RECORD);
  rig.last_hole = (uintptr_t)(rig.at[2] + 1);
  ta_heap_reset(&rig.heap);
  assert_int_equal(rig.last_hole, 0);
  assert_int_equal(rig.heap.free_words, 0);
  for (size_t words = 2; words <= LARGE; words++)
    assert_null(ta_heap_allocate(&rig.heap, words));
  for (const ta_word *hole = NULL; (hole = model_next_hole(&rig.model, hole)) != NULL;)
    ta_heap_add_free(&rig.heap, (ta_word *)hole, ta_words(*hole));
  assert_int_equal(rig.heap.free_words, roomy - 4 + 3 + LARGE);
  rig_check();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(an_empty_heap_refuses),
      RIG_TEST(a_lone_hole_serves_every_size_up_to_its_own),
      RIG_TEST(an_exact_hole_comes_before_the_bump_region),
      RIG_TEST(the_rest_of_a_hole_serves_the_next_requests_inline),
      RIG_TEST(a_large_request_opens_no_bump_region),
      RIG_TEST(a_spare_word_becomes_a_fragment_and_is_not_counted),
      RIG_TEST(a_small_rest_is_indexed_if_it_is_the_lowest_of_its_size),
      RIG_TEST(a_small_rest_behind_another_hole_waits_for_the_sweep),
      RIG_TEST(withdrawing_a_hole_drops_the_note_of_it_alone),
      RIG_TEST(the_bump_region_can_be_withdrawn),
      RIG_TEST(a_reset_forgets_everything_and_touches_nothing),
  };
  return cmocka_run_group_tests_name("heap", tests, NULL, NULL);
}
