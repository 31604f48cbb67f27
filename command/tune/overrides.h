/* Detects programs that change a setting with Gc.set, so that OCAMLRUNPARAM cannot tune it. */
#ifndef TREEALLOC_COMMAND_TUNE_OVERRIDES_H
#define TREEALLOC_COMMAND_TUNE_OVERRIDES_H

#include "command/tune/study.h"

/* Finds out, with one run, which dimensions can be tuned, and notes those that cannot. */
void ta_overrides_probe(struct ta_study *study);

/* Notes which of a candidate's values did not take effect in its `report`. */
void ta_overrides_explain(struct ta_study *study, const struct ta_candidate *candidate,
                          const json_t *report);

#endif
