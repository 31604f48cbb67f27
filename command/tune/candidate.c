#include "command/tune/candidate.h"

#include <stdlib.h>
#include <string.h>

static const double least_share = 0.03;
static const double least_share_of_pairs = 0.95;

/* Starting a process varies by this much, however short its run. */
static const double least_difference[] = {[TA_TIME] = 0.005, [TA_MEMORY] = 512 * 1024};

static int compare(const void *one, const void *other) {
  const double a = *(const double *)one, b = *(const double *)other;
  return (a > b) - (a < b);
}

double ta_candidate_median(const struct ta_candidate *candidate, enum ta_metric metric) {
  double sorted[TA_MOST_RUNS + 1];
  memcpy(sorted, candidate->samples[metric], sizeof sorted);
  qsort(sorted, candidate->runs, sizeof *sorted, compare);
  return (sorted[(candidate->runs - 1) / 2] + sorted[candidate->runs / 2]) / 2;
}

double ta_candidate_spread(const struct ta_candidate *candidate, enum ta_metric metric) {
  const double *const samples = candidate->samples[metric];
  double lowest = samples[0], highest = samples[0];
  for (size_t i = 1; i < candidate->runs; i++) {
    lowest = samples[i] < lowest ? samples[i] : lowest;
    highest = samples[i] > highest ? samples[i] : highest;
  }
  return highest - lowest;
}

size_t ta_candidate_distance(const struct ta_candidate *one, const struct ta_candidate *other) {
  size_t distance = 0;
  for (size_t i = 0; i < TA_DIMENSIONS; i++)
    distance += one->setting.values[i] != other->setting.values[i];
  return distance;
}

bool ta_candidate_looks_worse(const struct ta_candidate *one, const struct ta_candidate *other,
                              enum ta_metric cost) {
  const double own = ta_candidate_median(one, cost);
  const double excess = own - ta_candidate_median(other, cost);
  return excess > least_share * own && excess > least_difference[cost];
}

/* With three runs each, chance alone wins every pair once in 20 times, and more often for a setting
 * that was picked for its first run. */
static bool is_clear_of_spread(const struct ta_candidate *one, const struct ta_candidate *other,
                               enum ta_metric cost) {
  enum { ENOUGH_RUNS = 5 };
  const size_t runs = one->runs < other->runs ? one->runs : other->runs;
  const double lead = ta_candidate_median(other, cost) - ta_candidate_median(one, cost);
  return runs < TA_FEWEST_RUNS || runs >= ENOUGH_RUNS ||
         (lead > ta_candidate_spread(one, cost) && lead > ta_candidate_spread(other, cost));
}

/* This is the Mann-Whitney test. With five runs each, chance alone passes it once in 126 times. */
bool ta_candidate_beats(const struct ta_candidate *one, const struct ta_candidate *other,
                        enum ta_metric cost) {
  size_t wins = 0;
  for (size_t i = 0; i < one->runs; i++)
    for (size_t j = 0; j < other->runs; j++)
      wins += one->samples[cost][i] < other->samples[cost][j];
  return ta_candidate_looks_worse(other, one, cost) && is_clear_of_spread(one, other, cost) &&
         (double)wins >= least_share_of_pairs * (double)(one->runs * other->runs);
}
