/* One measured process, as the command follows it through its record. */
#ifndef TREEALLOC_COMMAND_TIME_PROCESS_H
#define TREEALLOC_COMMAND_TIME_PROCESS_H

#include "timer/record.h"

#include <stddef.h>

enum { TA_POINTS = 512 };

/* One point of the charts over time. */
struct ta_point {
  uint64_t at, heap_bytes, live_bytes, rss_bytes, gc_ns;
  uint64_t beyond_heap_bytes; /* the RSS that is in no file, less the heap's peak so far */
};

struct ta_process {
  /* When we last saw the process running, and its head then, with the CPU time and RSS that Linux
   * gave. A process that is killed cannot write those itself. */
  uint64_t seen_at;
  struct ta_record_head seen;
  struct ta_point points[TA_POINTS];
  size_t point_count;
  uint64_t point_gap_ns;
};

enum ta_process_state { TA_UNREADABLE, TA_RUNNING, TA_ENDED };

/* Looks at the process whose record is open as `file`, and adds a point if it is still running. */
enum ta_process_state ta_process_observe(struct ta_process *process, int file);

/* Reads the whole record, completes it with what was observed, and makes its strings and indexes
 * safe to use. Returns false if it is no record. */
bool ta_process_read(struct ta_process *process, int file, struct ta_record *record);

/* The sum of the time in all phases. */
uint64_t ta_domain_gc_ns(const uint64_t counts[TA_COUNTS]);

#endif
