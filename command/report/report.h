/* Presents the report of `treealloc time`, whose keys docs/time-json.md gives. Any figure may be
 * null or absent, and is then shown as unknown. */
#ifndef TREEALLOC_COMMAND_REPORT_REPORT_H
#define TREEALLOC_COMMAND_REPORT_REPORT_H

#include "command/report/output.h"

/* Adds "diagnoses" to the report and to each of its programs. Call it before the printers. */
void ta_report_diagnose(json_t *report);

/* One screen of text, 80 columns wide, with no control code whatever the report's strings hold. */
ta_printer ta_report_print_screen;

ta_printer ta_report_print_html;

/* Chrome's trace events, which Perfetto opens. */
ta_printer ta_report_print_trace;

#endif
