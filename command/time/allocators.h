/* The functions that allocate most in one program, from the samples of all its processes. */
#ifndef TREEALLOC_COMMAND_TIME_ALLOCATORS_H
#define TREEALLOC_COMMAND_TIME_ALLOCATORS_H

#include "command/time/spots.h"

/* Starts all zero. */
struct ta_allocators {
  struct ta_spots spots;
  double allocated_words, promoted_words;
};

/* Adds the samples of one process. */
void ta_allocators_add(struct ta_allocators *allocators, const struct ta_record *record);

/* The report's `allocators`. */
json_t *ta_allocators_describe(struct ta_allocators *allocators);

/* The `culprits` of TA_BY_PROMOTION or of TA_BY_LARGE_BLOCKS: those whose blocks take that way into
 * the major heap. */
json_t *ta_allocators_culprits(struct ta_allocators *allocators, enum ta_cause cause);

#endif
