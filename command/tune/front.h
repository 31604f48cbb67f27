/* Which candidates are worth having: the Pareto front of time and memory, with noise taken out. */
#ifndef TREEALLOC_COMMAND_TUNE_FRONT_H
#define TREEALLOC_COMMAND_TUNE_FRONT_H

#include "command/tune/candidate.h"

/* Enough for every combination of the values that are tried. */
enum { TA_MOST_CANDIDATES = 160 };

/* All the candidates of a study. The first is the baseline: the program as the user runs it. */
struct ta_field {
  struct ta_candidate candidates[TA_MOST_CANDIDATES];
  size_t count;
};

/* Indices into a field. */
struct ta_selection {
  size_t indices[TA_MOST_CANDIDATES];
  size_t count;
};

/* Selects, among the candidates that have run at least `fewest_runs` times (one or more), those
 * that beat the baseline in time or in memory, and that no other matches in both. Of two that
 * cannot be told apart, the one with fewer changed settings stays. The fastest comes first, and the
 * baseline is left out. */
struct ta_selection ta_front(const struct ta_field *field, size_t fewest_runs);

/* Cuts a front down to `most` (two or more): its two ends, and then those with the lowest product
 * of time and memory. */
void ta_front_shorten(const struct ta_field *field, struct ta_selection *front, size_t most);

#endif
