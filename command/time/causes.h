/* What has started one program's collections, and from which functions, over all its processes. */
#ifndef TREEALLOC_COMMAND_TIME_CAUSES_H
#define TREEALLOC_COMMAND_TIME_CAUSES_H

#include "command/time/allocators.h"
#include "command/time/totals.h"

/* Starts all zero. */
struct ta_causes {
  struct ta_caused caused[TA_CAUSES];
  struct ta_spots spots[TA_CAUSES];
  struct ta_spots mallocs;
  uint64_t malloc_bytes;
};

void ta_causes_add(struct ta_causes *causes, const struct ta_record *record);

/* Sets `causes` and `recursions` in `object`, and frees all that `causes` holds. */
void ta_causes_finish(struct ta_causes *causes, struct ta_allocators *allocators,
                      const struct ta_totals *totals, json_t *object);

#endif
