/* When to do something costly at a place that may be reached very often: always at first, and then
 * ever more rarely, so that the total grows with the logarithm of the visits. */
#ifndef TREEALLOC_CHECKER_SCHEDULE_H
#define TREEALLOC_CHECKER_SCHEDULE_H

#include "checker/stacks.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Counts the visits to each place, for any thread. It starts as all zeros. A place is a stored
 * stack, whose number is the same in every run of a deterministic program, so a seed replays the
 * same choices. */
struct ta_schedule {
  void *_Atomic visits;
};

/* Counts a visit to `place`, and returns its number, from 1. */
uint64_t ta_schedule_visit(struct ta_schedule *schedule, ta_stack place);

/* Whether the costly thing is due at this visit: always for the first `first` visits, and then
 * with probability first/visit. `first` may be below 1. If a visit is due with some `first`, it
 * is due with any larger one too. */
bool ta_schedule_due(uint64_t seed, ta_stack place, uint64_t visit, double first);

#endif
