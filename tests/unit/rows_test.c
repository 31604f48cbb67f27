/* Where large blocks of one size go, such as the rows of a matrix, and how their padding is swept.
 */
#include "tests/unit/unit.h"

#include "tests/unit/one_world.h"

enum { ROWS = 600 };

static ta_word *rows[ROWS];

/* Returns the distance from the second row to the third, and checks that it hardly ever changes. */
static size_t allocate_rows(size_t words) {
  for (size_t i = 0; i < ROWS; i++)
    rows[i] = allocate_white(words);
  size_t changes = 0;
  for (size_t i = 3; i < ROWS; i++)
    changes += rows[i] - rows[i - 1] != rows[2] - rows[1];
  /* The distance changes only where growth finds no room left for the padding, and where long
   * rows first skip to a multiple of it. */
  assert_in_range(changes, 0, 5 + local->spaces[TA_FIXED].slabs * 2 * TA_LARGE_WORDS / words);
  return (size_t)(rows[2] - rows[1]);
}

static void kill_rows(void) {
  for (size_t i = 0; i < ROWS; i++)
    kill_at(rows[i]);
  collect();
}

TEST(rows_lie_evenly_and_whole_lines_apart_however_often_the_heap_grows) {
  static const size_t steps[][2] = {{129, 132}, {241, 244},   {253, 260},   {257, 264},
                                    {505, 520}, {1001, 1008}, {2504, 2504}, {20001, 20008}};
  for (size_t i = 0; i < COUNT(steps); i++) {
    close_world(NULL);
    open_world(NULL);
    assert_int_equal(allocate_rows(steps[i][0]), steps[i][1]);
  }
}

TEST(blocks_of_differing_sizes_have_no_padding) {
  const ta_word *previous = allocate_white(301);
  for (size_t words = 302; words < 310; words++) {
    const ta_word *const block = allocate_white(words);
    assert_ptr_equal(block, previous + words - 1);
    previous = block;
  }
}

TEST(padding_is_free_again_with_its_rows) {
  allocate_rows(505);
  collect();
  assert_int_equal(ta_local_figures(local).used_words[TA_FIXED], ROWS * 505);
  kill_rows();
  assert_int_equal(ta_local_figures(local).words, 0);
}

TEST(buffers_of_one_size_come_to_start_at_multiples_of_their_step) {
  enum { WORDS = 20001, STEP_WORDS = 20008 };
  for (size_t i = 0; i < ROWS; i++) {
    rows[i] = allocate_white(WORDS);
    if (i % 50 == 0) /* something else gets the next slab */
      ta_space_grow(&local->spaces[TA_MOVABLE], 2, TA_FROM_SYSTEM, TA_DENSE)[0] =
          ta_header(2, TA_WHITE, 0);
  }
  size_t strays = 0;
  for (size_t i = TA_STEPPED_REPEATS; i < ROWS; i++)
    strays += (uintptr_t)rows[i] / sizeof(ta_word) % STEP_WORDS != 0;
  assert_in_range(strays, 0, ROWS / 20);
}

TEST(a_block_takes_a_lower_hole_before_the_bump_region) {
  ta_word *const low = allocate_white(400);
  allocate_white(401);
  kill_at(low);
  collect();
  assert_true(allocate_white(500) > low);
  assert_ptr_equal(allocate_white(399), low);
}

#define ROWS_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      ROWS_TEST(rows_lie_evenly_and_whole_lines_apart_however_often_the_heap_grows),
      ROWS_TEST(blocks_of_differing_sizes_have_no_padding),
      ROWS_TEST(padding_is_free_again_with_its_rows),
      ROWS_TEST(a_block_takes_a_lower_hole_before_the_bump_region),
      ROWS_TEST(buffers_of_one_size_come_to_start_at_multiples_of_their_step),
  };
  return cmocka_run_group_tests_name("rows", tests, NULL, NULL);
}
