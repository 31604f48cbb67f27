/* The result of a study, which docs/tune.md describes, and its two forms for people. */
#ifndef TREEALLOC_COMMAND_TUNE_RESULT_H
#define TREEALLOC_COMMAND_TUNE_RESULT_H

#include "command/report/output.h"
#include "command/tune/study.h"

/* For a study that has begun. Its `baseline` is null if no run of that has succeeded. */
json_t *ta_result_of(const struct ta_study *study);

ta_printer ta_result_print_screen, ta_result_print_html;

#endif
