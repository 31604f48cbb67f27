/* Telling gains from noise, on samples that no loaded machine can disturb. */
#include "command/tune/front.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum { RUNS = 5, MIB = 1 << 20 };

static struct ta_field field;

/* Adds a candidate that differs from the baseline in `changes` dimensions. */
static size_t add_samples(size_t changes, const double times_s[RUNS], double mib) {
  struct ta_candidate *const candidate = &field.candidates[field.count];
  *candidate = (struct ta_candidate){.runs = RUNS};
  for (size_t i = 0; i < changes; i++)
    candidate->setting.values[i] = (long)field.count;
  for (size_t i = 0; i < RUNS; i++) {
    candidate->samples[TA_TIME][i] = times_s[i];
    candidate->samples[TA_MEMORY][i] = mib * MIB;
  }
  return field.count++;
}

static size_t add(size_t changes, double time_s, double mib) {
  return add_samples(
      changes, (double[]){time_s, time_s * 1.002, time_s * 0.998, time_s * 1.001, time_s * 0.999},
      mib);
}

static int start(void **state) {
  (void)state;
  field.count = 0;
  add(0, 10, 100);
  return 0;
}

static void assert_selection(struct ta_selection found, size_t count, const size_t *indices) {
  assert_int_equal(found.count, count);
  assert_memory_equal(found.indices, indices, count * sizeof *indices);
}

static void the_front_has_what_nothing_dominates_fastest_first(void **state) {
  (void)state;
  const size_t small = add(1, 14, 60), fast = add(1, 6, 200), middle = add(2, 8, 90);
  add(1, 9, 150);
  add(1, 12, 120);
  assert_selection(ta_front(&field, RUNS), 3, (size_t[]){fast, middle, small});
}

static void a_steady_gain_below_three_percent_is_none(void **state) {
  (void)state;
  add(1, 9.8, 98);
  assert_int_equal(ta_front(&field, RUNS).count, 0);
}

static void a_lower_median_among_overlapping_runs_is_none(void **state) {
  (void)state;
  add_samples(1, (double[]){8, 8.5, 9, 10.5, 11}, 100);
  assert_int_equal(ta_front(&field, RUNS).count, 0);
}

static void three_runs_must_lead_by_more_than_they_spread(void **state) {
  (void)state;
  field.candidates[add_samples(1, (double[RUNS]){8, 9.5, 9.6}, 100)].runs = 3;
  assert_int_equal(ta_front(&field, 3).count, 0);
  const size_t steady = add_samples(1, (double[RUNS]){9.4, 9.5, 9.6}, 100);
  field.candidates[steady].runs = 3;
  assert_selection(ta_front(&field, 3), 1, &steady);
}

static void of_two_that_are_alike_the_simpler_stays(void **state) {
  (void)state;
  add(3, 7.9, 100);
  const size_t simple = add(1, 8, 100);
  assert_selection(ta_front(&field, RUNS), 1, &simple);
}

static void noise_does_not_let_a_slower_one_replace_a_faster(void **state) {
  (void)state;
  const size_t fast = add(1, 6, 100);
  const size_t erratic = add_samples(2, (double[]){5, 9, 9, 9, 9}, 80);
  assert_selection(ta_front(&field, RUNS), 2, (size_t[]){fast, erratic});
}

static void rejected_and_unconfirmed_candidates_stay_out(void **state) {
  (void)state;
  field.candidates[add(1, 5, 50)].rejection = "overridden";
  const size_t once = add(1, 7, 70);
  field.candidates[once].runs = 1;
  assert_int_equal(ta_front(&field, RUNS).count, 0);
  assert_selection(ta_front(&field, 1), 1, &once);
}

static void shortening_keeps_the_ends_and_the_best_product(void **state) {
  (void)state;
  const size_t fast = add(1, 4, 900), knee = add(1, 6, 95), small = add(1, 40, 50);
  add(1, 5, 500);
  add(1, 20, 70);
  struct ta_selection front = ta_front(&field, RUNS);
  ta_front_shorten(&field, &front, 3);
  assert_selection(front, 3, (size_t[]){fast, knee, small});
}

/* Every run is drawn from one distribution, with 30% of noise. */
static void pure_noise_is_seldom_recommended(void **state) {
  (void)state;
  enum { STUDIES = 2000, LEADERS = 4 };
  unsigned short seed[3] = {1, 2, 3};
  size_t fooled = 0;
  for (size_t study = 0; study < STUDIES; study++) {
    field.count = 0;
    for (size_t candidate = 0; candidate <= LEADERS; candidate++) {
      double times_s[RUNS];
      for (size_t i = 0; i < RUNS; i++)
        times_s[i] = 10 + 3 * erand48(seed);
      add_samples(candidate != 0, times_s, 100);
    }
    fooled += ta_front(&field, RUNS).count != 0;
  }
  assert_in_range(fooled, 0, STUDIES / 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(the_front_has_what_nothing_dominates_fastest_first, start),
      cmocka_unit_test_setup(a_steady_gain_below_three_percent_is_none, start),
      cmocka_unit_test_setup(a_lower_median_among_overlapping_runs_is_none, start),
      cmocka_unit_test_setup(three_runs_must_lead_by_more_than_they_spread, start),
      cmocka_unit_test_setup(of_two_that_are_alike_the_simpler_stays, start),
      cmocka_unit_test_setup(noise_does_not_let_a_slower_one_replace_a_faster, start),
      cmocka_unit_test_setup(rejected_and_unconfirmed_candidates_stay_out, start),
      cmocka_unit_test_setup(shortening_keeps_the_ends_and_the_best_product, start),
      cmocka_unit_test(pure_noise_is_seldom_recommended),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
