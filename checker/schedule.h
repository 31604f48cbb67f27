/* When to do something costly at a place that may be reached very often: always at first, and then
 * ever more rarely, so that the total grows with the logarithm of the visits. */
#ifndef TREEALLOC_CHECKER_SCHEDULE_H
#define TREEALLOC_CHECKER_SCHEDULE_H

#include "checker/stacks.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Starts all zero. Places are stacks, whose numbers are the same in every run, so the seed and the
 * program's own course settle every choice. For any thread. */
struct ta_schedule {
  void *_Atomic visits;
};

/* Counts a visit to `place`, and returns its number, from 1. */
uint64_t ta_schedule_visit(struct ta_schedule *schedule, ta_stack place);

/* True for the first `first` visits, and then with probability first/visit. `first` may be below 1.
 * For one visit, true with some `first` implies true with any larger. */
bool ta_schedule_due(uint64_t seed, ta_stack place, uint64_t visit, double first);

#endif
