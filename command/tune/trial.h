/* One run of the program under the timer, in a session of its own so that all of it can be stopped.
 * Its standard output is discarded, and its standard error is kept in case it fails. */
#ifndef TREEALLOC_COMMAND_TUNE_TRIAL_H
#define TREEALLOC_COMMAND_TUNE_TRIAL_H

#include "command/launch/program.h"

#include <jansson.h>

struct ta_trial {
  const struct ta_program *program;
  char *const *words;
  const char *parameters; /* for OCAMLRUNPARAM; NULL leaves the environment alone */
  bool on_tree;
  double limit_s; /* of wall time; INFINITY for none */
};

struct ta_outcome {
  enum { TA_SUCCEEDED, TA_FAILED, TA_TIMED_OUT, TA_INTERRUPTED } kind;
  int wait_status; /* the program's; after an interruption, that of dying of our signal */
  json_t *report;  /* the timer's, if the run succeeded; the caller frees it */
};

/* Call once, first. From here on a signal that would end the command only ends the next trial. */
void ta_trial_prepare(void);

struct ta_outcome ta_trial_run(const struct ta_trial *trial);

/* Copies the end of the last run's standard error to ours. */
void ta_trial_show_messages(void);

#endif
