#include "tests/unit/unit.h"

#include "alloc/backoff.h"

enum { LOW = 1000, HIGH = 81000, FIRST_WAIT = TA_BACKOFF_LEAST_PATIENCE * TA_BACKOFF_IDLE_CYCLES };

static const size_t long_work_words = (size_t)TA_BACKOFF_MOST_PATIENCE * (HIGH + 1);

/* Gives memory back, and needs `words` in the very next cycle. */
static void fall_and_rise(struct ta_backoff *backoff, size_t words) {
  ta_backoff_fell(backoff, HIGH, LOW);
  ta_backoff_cycle(backoff, words, words, words);
}

/* How many idle cycles, each of `work_words`, the hold lasts. */
static size_t outwait(struct ta_backoff *backoff, size_t work_words) {
  size_t cycles = 0;
  for (; backoff->held_words != 0 && cycles < 10000; cycles++)
    ta_backoff_cycle(backoff, backoff->held_words, LOW, work_words);
  return cycles;
}

TEST(growth_alone_holds_nothing) {
  struct ta_backoff backoff = {0};
  ta_backoff_cycle(&backoff, LOW, LOW, LOW);
  ta_backoff_cycle(&backoff, HIGH, HIGH, HIGH);
  assert_int_equal(backoff.held_words, 0);
}

TEST(only_what_went_back_and_was_needed_again_is_held) {
  struct ta_backoff backoff = {0};
  fall_and_rise(&backoff, HIGH / 2);
  assert_int_equal(backoff.held_words, HIGH / 2);
  ta_backoff_cycle(&backoff, (size_t)2 * HIGH, HIGH, HIGH);
  assert_int_equal(backoff.held_words, HIGH);
}

TEST(a_small_rise_starts_no_hold_but_extends_one) {
  struct ta_backoff backoff = {0};
  fall_and_rise(&backoff, LOW + LOW / 5);
  assert_int_equal(backoff.held_words, 0);
  fall_and_rise(&backoff, HIGH - LOW);
  ta_backoff_fell(&backoff, HIGH, HIGH - LOW);
  ta_backoff_cycle(&backoff, HIGH, HIGH, HIGH);
  assert_int_equal(backoff.held_words, HIGH);
}

TEST(small_rises_that_keep_coming_start_a_hold) {
  struct ta_backoff backoff = {0};
  size_t rounds = 0;
  for (; backoff.held_words == 0 && rounds < 100; rounds++) {
    ta_backoff_fell(&backoff, HIGH, HIGH - HIGH / 20);
    ta_backoff_cycle(&backoff, HIGH, HIGH, HIGH);
  }
  assert_int_equal(rounds, 5);
  assert_int_equal(backoff.held_words, HIGH);
}

TEST(soon_is_in_proportion_to_the_memory) {
  struct ta_backoff backoff = {0};
  ta_backoff_fell(&backoff, HIGH, LOW);
  ta_backoff_cycle(&backoff, LOW, LOW, long_work_words / 2);
  ta_backoff_cycle(&backoff, HIGH / 4, HIGH / 4, 0);
  assert_int_equal(backoff.held_words, 0);
  ta_backoff_cycle(&backoff, HIGH, HIGH, 0);
  assert_int_equal(backoff.held_words, HIGH);
}

TEST(a_hold_lasts_while_the_memory_is_used) {
  struct ta_backoff backoff = {0};
  fall_and_rise(&backoff, HIGH);
  for (size_t cycle = 1; cycle <= (size_t)100 * FIRST_WAIT; cycle++)
    ta_backoff_cycle(&backoff, HIGH, cycle % FIRST_WAIT == 0 ? HIGH - LOW : LOW, LOW);
  assert_int_equal(outwait(&backoff, 0), FIRST_WAIT);
}

TEST(work_ends_a_hold_sooner) {
  struct ta_backoff backoff = {0};
  fall_and_rise(&backoff, HIGH);
  assert_int_equal(outwait(&backoff, HIGH), TA_BACKOFF_LEAST_PATIENCE);
}

TEST(each_regret_makes_the_wait_longer_up_to_a_limit) {
  struct ta_backoff backoff = {0};
  static const size_t waits[] = {4, 16, 64, 64};
  for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
    fall_and_rise(&backoff, HIGH);
    assert_int_equal(outwait(&backoff, HIGH), waits[i]);
  }
}

TEST(memory_that_is_not_missed_makes_it_shorter_again) {
  struct ta_backoff backoff = {0};
  fall_and_rise(&backoff, HIGH);
  outwait(&backoff, HIGH);
  ta_backoff_fell(&backoff, HIGH, LOW);
  ta_backoff_cycle(&backoff, LOW, LOW, long_work_words);
  ta_backoff_cycle(&backoff, HIGH, HIGH, HIGH);
  assert_int_equal(backoff.held_words, 0);
  fall_and_rise(&backoff, HIGH);
  assert_int_equal(outwait(&backoff, HIGH), TA_BACKOFF_LEAST_PATIENCE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(growth_alone_holds_nothing),
      cmocka_unit_test(only_what_went_back_and_was_needed_again_is_held),
      cmocka_unit_test(a_small_rise_starts_no_hold_but_extends_one),
      cmocka_unit_test(small_rises_that_keep_coming_start_a_hold),
      cmocka_unit_test(soon_is_in_proportion_to_the_memory),
      cmocka_unit_test(a_hold_lasts_while_the_memory_is_used),
      cmocka_unit_test(work_ends_a_hold_sooner),
      cmocka_unit_test(each_regret_makes_the_wait_longer_up_to_a_limit),
      cmocka_unit_test(memory_that_is_not_missed_makes_it_shorter_again),
  };
  return cmocka_run_group_tests_name("backoff", tests, NULL, NULL);
}
