#include "command/tune/budget.h"

#include "command/tune/candidate.h"

#include <math.h>

static double runs_in(struct ta_budget budget, double seconds) {
  return seconds / (budget.spent_s / (double)budget.runs);
}

/* The reserve is the repeats of the baseline and of two leaders, but at most half of the budget. It
 * is never less than the fewest repeats of the baseline and of one. */
bool ta_budget_allows_exploring(struct ta_budget budget) {
  const double wanted = fmin(3 * (double)(budget.repeats - 1), runs_in(budget, budget.all_s) / 2);
  return runs_in(budget, budget.all_s - budget.spent_s) >=
         1 + fmax(wanted, 2 * (TA_FEWEST_RUNS - 1));
}

size_t ta_budget_leaders(struct ta_budget budget, size_t most) {
  const double settings =
      runs_in(budget, budget.all_s - budget.spent_s) / (double)(budget.repeats - 1);
  return (size_t)fmax(fmin(settings - 1, (double)most), 1);
}
