/* The result of a study, which docs/run.md describes, and its two forms for people. */
#ifndef TREEALLOC_INTEGRATION_COMMAND_TUNE_RESULT_H
#define TREEALLOC_INTEGRATION_COMMAND_TUNE_RESULT_H

#include "integration/command/report/output.h"
#include "integration/command/tune/study.h"

/* For a study whose baseline has run. */
json_t *ta_result_of(const struct ta_study *study);

ta_printer ta_result_print_screen, ta_result_print_html;

#endif
