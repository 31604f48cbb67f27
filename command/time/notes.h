/* What the report says about figures that are missing or doubtful. */
#ifndef TREEALLOC_COMMAND_TIME_NOTES_H
#define TREEALLOC_COMMAND_TIME_NOTES_H

#include "command/time/totals.h"

/* Starts all zero. */
struct ta_notes {
  uint64_t unreadable, unfinished, running; /* processes */
  int record_error; /* the errno for which some process could not make its record, or 0 */
  bool has_crowded_domains;
};

/* Notes what is amiss with one process's record. */
void ta_notes_observe(struct ta_notes *notes, const struct ta_record *record, bool is_running);

/* Appends to the report's `notes`. */
void ta_notes_add(const struct ta_notes *notes, const struct ta_totals *totals, json_t *report);

#endif
