#include "command/tune/study.h"

#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/base/parameters.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/tune/setting.h"
#include "timer/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A run is stopped after this many times the baseline's time, plus the margin. A bad setting can be
 * very slow: next-fit may take hours where best-fit takes seconds. */
static const double limit_factor = 5, limit_margin_s = 5;

static bool is_baseline(const struct ta_study *study, const struct ta_candidate *candidate) {
  return candidate == study->field.candidates;
}

char *ta_study_parameters(const struct ta_study *study, const struct ta_candidate *candidate) {
  return is_baseline(study, candidate) ? NULL
                                       : ta_setting_parameters(candidate->setting, study->tunable);
}

bool ta_study_needs_run(const struct ta_study *study, const struct ta_candidate *candidate) {
  return candidate->setting.values[TA_ALLOCATOR] == TA_TREE &&
         study->field.candidates[0].setting.values[TA_ALLOCATOR] != TA_TREE;
}

char *ta_study_prefix(const struct ta_study *study, const struct ta_candidate *candidate) {
  char *const parameters = ta_study_parameters(study, candidate);
  if (parameters == NULL)
    return ta_format("%s", "");
  char *prefix = ta_parameters_assignment(parameters);
  if (ta_study_needs_run(study, candidate))
    ta_append(&prefix, " ", "treealloc run --");
  free(parameters);
  return prefix;
}

void ta_study_note(struct ta_study *study, char *sentence) {
  bool known = false;
  for (size_t i = 0; i < json_array_size(study->notes); i++)
    known |= strcmp(json_string_value(json_array_get(study->notes, i)), sentence) == 0;
  if (!known)
    json_array_append_new(study->notes, json_string(sentence));
  free(sentence);
}

struct ta_candidate *ta_study_candidate(struct ta_study *study, struct ta_setting setting) {
  struct ta_field *const field = &study->field;
  for (size_t i = 0; i < field->count; i++)
    if (memcmp(&field->candidates[i].setting, &setting, sizeof setting) == 0)
      return &field->candidates[i];
  field->candidates[field->count].setting = setting;
  return &field->candidates[field->count++];
}

static double now_s(void) {
  return (double)ta_clock_ns(CLOCK_MONOTONIC) / 1e9;
}

static void show_start(const struct ta_study *study, const struct ta_candidate *candidate) {
  char *const prefix = ta_study_prefix(study, candidate);
  const char *const label = study->runs == 1 ? "as it is, to warm up" : "as it is";
  fprintf(stderr, "[%2zu/%zu] %s ", study->runs, study->most_runs,
          ta_padded(*prefix == '\0' ? label : prefix, 48).text);
  free(prefix);
}

static void show_failure(struct ta_study *study, int wait_status) {
  fputs("failed\n", stderr);
  ta_trial_show_messages();
  const struct ta_label end = WIFEXITED(wait_status)
                                  ? ta_label("exited with status %d", WEXITSTATUS(wait_status))
                                  : ta_label("was %s", ta_killed(WTERMSIG(wait_status)).text);
  ta_warn("that run %s, so tuning stops", end.text);
  ta_study_note(study, ta_format("Run %zu %s.", study->runs, end.text));
}

/* Returns the report of a run that succeeded, and leaves its line of progress open. */
static json_t *attempt(struct ta_study *study, struct ta_candidate *candidate) {
  if (study->state == TA_GOING && study->spent_s >= study->budget_s && study->runs > 1)
    study->state = TA_OUT_OF_TIME;
  if (study->state != TA_GOING)
    return NULL;
  study->runs++;
  show_start(study, candidate);
  char *const parameters = ta_study_parameters(study, candidate);
  const double limit_s = limit_factor * study->longest_baseline_s + limit_margin_s;
  const double start_s = now_s();
  const struct ta_outcome outcome = ta_trial_run(
      &(struct ta_trial){.program = study->program,
                         .words = study->words,
                         .parameters = parameters,
                         .on_tree = ta_study_needs_run(study, candidate),
                         .limit_s = is_baseline(study, candidate) ? (double)INFINITY : limit_s});
  const double taken_s = now_s() - start_s;
  free(parameters);
  study->spent_s += taken_s;
  if (is_baseline(study, candidate))
    study->longest_baseline_s = fmax(study->longest_baseline_s, taken_s);

  if (outcome.kind == TA_TIMED_OUT) {
    candidate->rejection = "too_slow";
    fprintf(stderr, "stopped after %s\n", ta_seconds(limit_s).text);
  } else if (outcome.kind == TA_INTERRUPTED) {
    study->state = TA_STOPPED_BY_USER;
    study->wait_status = outcome.wait_status;
    fputs("interrupted\n", stderr);
  } else if (outcome.kind == TA_FAILED) {
    candidate->rejection = "failed";
    study->state = TA_STOPPED_BY_FAILURE;
    study->wait_status = outcome.wait_status;
    show_failure(study, outcome.wait_status);
  }
  return outcome.report;
}

static bool has_settings(const json_t *report) {
  const struct ta_setting setting = ta_setting_in(report);
  for (size_t i = 0; i < TA_DIMENSIONS; i++)
    if (setting.values[i] < 0)
      return false;
  return ta_figure(report, "peak_rss_bytes") > 0;
}

/* Completes the line of progress. Returns false, and stops the study, if nothing was measured. */
static bool show_figures(struct ta_study *study, const json_t *report, double figures[]) {
  const char *const keys[TA_METRICS] = {study->by_wall_time ? "wall_s" : "command_cpu_s",
                                        "peak_rss_bytes", "gc_s", "max_pause_s"};
  for (size_t i = 0; i < TA_METRICS; i++)
    figures[i] = ta_figure(report, keys[i]);
  if (has_settings(report)) {
    fprintf(stderr, "%9s %10s\n", ta_seconds(figures[TA_TIME]).text,
            ta_bytes(figures[TA_MEMORY]).text);
    return true;
  }
  fputs("not measured\n", stderr);
  ta_warn("nothing to tune: %s", ta_why_nothing_was_measured(report));
  ta_study_note(study, ta_format("Nothing to tune: %s", ta_why_nothing_was_measured(report)));
  study->state = TA_STOPPED_BY_FAILURE;
  study->wait_status = ta_wait_status(TA_EXIT_FAILURE, 0);
  return false;
}

static json_t *measured(struct ta_study *study, struct ta_candidate *candidate, double figures[]) {
  json_t *const report = attempt(study, candidate);
  if (report == NULL || show_figures(study, report, figures))
    return report;
  json_decref(report);
  return NULL;
}

json_t *ta_study_begin(struct ta_study *study) {
  double figures[TA_METRICS];
  study->notes = json_array();
  study->field.count = 1;
  json_t *const report = measured(study, study->field.candidates, figures);
  study->field.candidates[0].setting = ta_setting_in(report);
  return report;
}

bool ta_study_took_effect(const json_t *report, enum ta_dimension dimension, long number) {
  const json_t *const programs = json_object_get(report, "programs");
  for (size_t i = 0; i < json_array_size(programs); i++)
    if (ta_setting_in(json_array_get(programs, i)).values[dimension] == number)
      return true;
  return false;
}

json_t *ta_study_run(struct ta_study *study, struct ta_candidate *candidate) {
  double figures[TA_METRICS];
  json_t *const report = measured(study, candidate, figures);
  if (report == NULL)
    return NULL;
  for (size_t i = 0; i < TA_METRICS; i++)
    candidate->samples[i][candidate->runs] = figures[i];
  candidate->runs++;
  for (enum ta_dimension i = 0; i < TA_DIMENSIONS && !is_baseline(study, candidate); i++)
    if (study->tunable[i] && !ta_study_took_effect(report, i, candidate->setting.values[i]))
      candidate->rejection = "overridden";
  return report;
}
