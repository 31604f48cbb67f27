/* One process's memory and GC events over time. They are kept in this compact form during the run,
 * and become JSON only if the process is among those that the report shows. */
#ifndef TREEALLOC_COMMAND_TIME_TIMELINE_H
#define TREEALLOC_COMMAND_TIME_TIMELINE_H

#include "command/time/process.h"

#include <jansson.h>

struct ta_timeline {
  struct ta_record_head head;
  struct ta_process process;
  bool has_times;
  uint64_t events_seen;
  size_t event_count;
  struct ta_event events[TA_EVENTS];
  size_t cycle_count;
  struct ta_cycle cycles[TA_CYCLES];
};

void ta_timeline_set(struct ta_timeline *timeline, const struct ta_process *process,
                     const struct ta_record *record);

/* An item of `timelines`. Times count from `start_at`. */
json_t *ta_timeline_describe(const struct ta_timeline *timeline, size_t program, uint64_t start_at);

#endif
