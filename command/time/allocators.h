/* The functions that allocate most in one program, from the samples of all its processes. */
#ifndef TREEALLOC_COMMAND_TIME_ALLOCATORS_H
#define TREEALLOC_COMMAND_TIME_ALLOCATORS_H

#include "timer/record.h"

#include <jansson.h>

/* Starts all zero. */
struct ta_allocators {
  struct ta_origin *origins; /* one for each file of code */
  size_t site_count;
  double allocated_words;
};

/* Adds the samples of one process. */
void ta_allocators_add(struct ta_allocators *allocators, const struct ta_record *record);

/* Names the sites, and returns the report's `allocators`. Frees all that `allocators` holds. */
json_t *ta_allocators_finish(struct ta_allocators *allocators);

#endif
