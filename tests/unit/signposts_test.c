#include "tests/unit/unit.h"

#include "alloc/signposts.h"

enum { HOLES = TA_SIGNPOST_HOLES + 2, STEP_WORDS = 2 * TA_LARGE_WORDS };

static ta_word memory[HOLES][STEP_WORDS];
static struct ta_signposts signposts;

static int start(void **state) {
  (void)state;
  memset(memory, 0, sizeof memory);
  ta_signposts_forget(&signposts);
  return 0;
}

static void make_holes(size_t first, size_t end, size_t words) {
  for (size_t i = first; i < end; i++) {
    memory[i][0] = ta_hole_header(words);
    ta_signposts_add(&signposts, memory[i]);
  }
}

TEST(each_hole_points_to_a_later_one_of_its_size) {
  make_holes(0, HOLES, 3);
  assert_int_equal(memory[0][TA_SIGNPOST_WORD], TA_SIGNPOST_HOLES * STEP_WORDS);
  assert_int_equal(memory[1][TA_SIGNPOST_WORD], TA_SIGNPOST_HOLES * STEP_WORDS);
  assert_int_equal(memory[2][TA_SIGNPOST_WORD], 0);
}

TEST(a_hole_of_two_words_has_no_room_and_a_large_one_no_bucket) {
  make_holes(0, HOLES, 2);
  make_holes(0, HOLES, TA_LARGE_WORDS);
  assert_int_equal(memory[0][TA_SIGNPOST_WORD], 0);
}

TEST(a_hole_that_has_been_used_is_not_written) {
  make_holes(0, TA_SIGNPOST_HOLES, 5);
  memory[0][0] = ta_header(5, TA_WHITE, 0);
  make_holes(TA_SIGNPOST_HOLES, HOLES, 5);
  assert_int_equal(memory[0][TA_SIGNPOST_WORD], 0);
  assert_int_not_equal(memory[1][TA_SIGNPOST_WORD], 0);
}

TEST(the_holes_of_an_earlier_sweep_are_not_written) {
  make_holes(0, TA_SIGNPOST_HOLES, 5);
  ta_signposts_forget(&signposts);
  make_holes(TA_SIGNPOST_HOLES, HOLES, 5);
  assert_int_equal(memory[0][TA_SIGNPOST_WORD], 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(each_hole_points_to_a_later_one_of_its_size, start),
      cmocka_unit_test_setup(a_hole_of_two_words_has_no_room_and_a_large_one_no_bucket, start),
      cmocka_unit_test_setup(a_hole_that_has_been_used_is_not_written, start),
      cmocka_unit_test_setup(the_holes_of_an_earlier_sweep_are_not_written, start),
  };
  return cmocka_run_group_tests_name("signposts", tests, NULL, NULL);
}
