/* The memory that one process has taken from malloc for other things than the heap, and who holds
 * it. */
#ifndef TREEALLOC_COMMAND_TIME_OUTSIDE_H
#define TREEALLOC_COMMAND_TIME_OUTSIDE_H

#include "command/time/spots.h"

/* Starts all zero. */
struct ta_outside {
  struct ta_malloc_sums holding;
  uint64_t start_at, end_at;
  struct ta_spots spots;
};

/* Takes the figures of a process that was last seen at `end_at`, in place of any before. */
void ta_outside_set(struct ta_outside *outside, const struct ta_record *record, uint64_t end_at);

/* Returns the report's `outside`, and frees all that `outside` holds. */
json_t *ta_outside_finish(struct ta_outside *outside);

#endif
