/* All the runs of one `treealloc tune`, and what they have shown. */
#ifndef TREEALLOC_COMMAND_TUNE_STUDY_H
#define TREEALLOC_COMMAND_TUNE_STUDY_H

#include "command/tune/front.h"
#include "command/tune/trial.h"

enum ta_study_state { TA_GOING, TA_OUT_OF_TIME, TA_STOPPED_BY_USER, TA_STOPPED_BY_FAILURE };

struct ta_study {
  /* What the user asked for. */
  const struct ta_program *program;
  char *const *words;
  size_t repeats;
  double budget_s;
  bool by_wall_time;

  /* The rest starts as zero. */
  enum ta_study_state state;
  bool is_hurried; /* some settings or repeats were left out, to keep within the budget */
  int wait_status; /* how the command has to end */
  size_t runs, most_runs;
  double spent_s, longest_baseline_s;
  bool tunable[TA_DIMENSIONS];
  struct ta_field field;
  json_t *notes;
};

/* Runs the program once as it is, to warm it up and to see its settings, and makes the baseline.
 * Returns the timer's report, or NULL if the study has stopped, as it does if there is no OCaml
 * process to tune. */
json_t *ta_study_begin(struct ta_study *study);

/* The candidate with this setting, which is added if it is new. */
struct ta_candidate *ta_study_candidate(struct ta_study *study, struct ta_setting setting);

/* Runs a candidate once more, and shows the progress. Rejects it if it is far too slow, or if its
 * setting does not take effect. Returns the timer's report, or NULL if there is none. Does nothing
 * once the study has stopped. */
json_t *ta_study_run(struct ta_study *study, struct ta_candidate *candidate);

/* Whether some program of a report ran with that value. */
bool ta_study_took_effect(const json_t *report, enum ta_dimension dimension, long number);

/* What to type before the program to get a candidate, from malloc. Empty for the baseline. */
char *ta_study_prefix(const struct ta_study *study, const struct ta_candidate *candidate);

/* Its OCAMLRUNPARAM, from malloc, or NULL for the baseline; and whether it needs `run`. */
char *ta_study_parameters(const struct ta_study *study, const struct ta_candidate *candidate);
bool ta_study_needs_run(const struct ta_study *study, const struct ta_candidate *candidate);

/* Adds a sentence from malloc to the result, unless it is there already, and frees it. */
void ta_study_note(struct ta_study *study, char *sentence);

#endif
