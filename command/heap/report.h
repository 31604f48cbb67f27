/* The report of `treealloc heap`: a JSON document, from which all its other forms are printed. */
#ifndef TREEALLOC_COMMAND_HEAP_REPORT_H
#define TREEALLOC_COMMAND_HEAP_REPORT_H

#include "command/heap/snapshot.h"
#include "command/report/output.h"
#include "timer/heap/control.h"

/* A report of the `moment` "peak" or "request", with no snapshot in it yet. */
json_t *ta_heap_report_start(const char *moment);

/* Adds a sentence to its notes, and frees that. */
void ta_heap_report_note(json_t *report, char *sentence);

/* Fills it in from one process's snapshots, and frees them. `chosen` is the one to describe, and
 * `latest` has the timeline. If `chosen` has no roots, those of `rooted` stand in. The last two may
 * be NULL. */
void ta_heap_report_fill(json_t *report, const struct ta_control *control, json_t *chosen,
                         json_t *latest, json_t *rooted);

/* Adds `growth`: what has changed since the report `before`. */
void ta_heap_report_compare(json_t *report, const json_t *before);

ta_printer ta_heap_print_screen, ta_heap_print_html, ta_heap_print_pprof;

#endif
