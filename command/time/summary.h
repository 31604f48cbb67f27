/* Sums the records of a run, for each program and in total, and makes the report from the sums. Its
 * memory is bounded, however many processes there are. */
#ifndef TREEALLOC_COMMAND_TIME_SUMMARY_H
#define TREEALLOC_COMMAND_TIME_SUMMARY_H

#include "command/time/notes.h"
#include "command/time/process.h"
#include "command/time/totals.h"

enum { TA_ROWS = 256, TA_TIMELINES = 32 };

/* The caller sets the first two fields, and leaves the rest zero. */
struct ta_summary {
  uint64_t start_at;
  bool wants_timelines;
  struct ta_totals totals;
  struct ta_notes notes;
  struct ta_row *rows[TA_ROWS]; /* the last takes all further programs */
  struct ta_kept_timeline *timelines[TA_TIMELINES];
};

void ta_summary_add(struct ta_summary *summary, const struct ta_process *process,
                    const struct ta_record *record, bool is_running);

/* Adds all that was measured to `report`, and frees what the summary holds. */
void ta_summary_finish(struct ta_summary *summary, json_t *report);

#endif
