/* Divides the time that --budget allows between trying settings and confirming the best of them. */
#ifndef TREEALLOC_COMMAND_TUNE_BUDGET_H
#define TREEALLOC_COMMAND_TUNE_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

struct ta_budget {
  double all_s, spent_s; /* the first is INFINITY if there is no limit */
  size_t runs;           /* so far: at least one */
  size_t repeats;        /* that each leader should have */
};

/* Whether one more setting can be tried, and still leave time to confirm a winner. */
bool ta_budget_allows_exploring(struct ta_budget budget);

/* How many leaders can have their repeats in the time that is left: from one up to `most`. */
size_t ta_budget_leaders(struct ta_budget budget, size_t most);

#endif
