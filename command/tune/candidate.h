/* A choice of settings, and what its runs measured. */
#ifndef TREEALLOC_COMMAND_TUNE_CANDIDATE_H
#define TREEALLOC_COMMAND_TUNE_CANDIDATE_H

#include "timer/allocator.h"

#include <stdbool.h>
#include <stddef.h>

enum ta_dimension { TA_ALLOCATOR, TA_MINOR_HEAP, TA_SPACE_OVERHEAD, TA_DIMENSIONS };

/* A value for each dimension: an enum ta_allocator, the minor heap in words, and space_overhead. */
struct ta_setting {
  long values[TA_DIMENSIONS];
};

/* What each run measures. Only the first two, the "costs", decide which setting is better. */
enum ta_metric { TA_TIME, TA_MEMORY, TA_GC_TIME, TA_PAUSE, TA_METRICS };

enum { TA_FEWEST_RUNS = 3, TA_MOST_RUNS = 50 };

struct ta_candidate {
  struct ta_setting setting;
  const char *rejection; /* why it is no longer considered, or NULL */
  size_t runs;
  double samples[TA_METRICS][TA_MOST_RUNS + 1]; /* the baseline has one extra run */
};

/* The median over the candidate's runs, of which there must be at least one. */
double ta_candidate_median(const struct ta_candidate *candidate, enum ta_metric metric);

/* The distance from its lowest run to its highest. */
double ta_candidate_spread(const struct ta_candidate *candidate, enum ta_metric metric);

/* In how many dimensions the two settings differ. */
size_t ta_candidate_distance(const struct ta_candidate *one, const struct ta_candidate *other);

/* Whether `one` costs less than `other` by more than noise: its median is lower by 3%, and of the
 * pairs of their runs it wins 19 in 20. With three or four runs, its lead must also exceed the
 * spread of either. With fewer than TA_FEWEST_RUNS it is only a guess. */
bool ta_candidate_beats(const struct ta_candidate *one, const struct ta_candidate *other,
                        enum ta_metric cost);

/* Whether the median of `one` is above that of `other` by enough to matter. */
bool ta_candidate_looks_worse(const struct ta_candidate *one, const struct ta_candidate *other,
                              enum ta_metric cost);

#endif
