#include "command/tune/result.h"

#include "command/base/json.h"
#include "command/tune/setting.h"

#include <math.h>

static json_t *number(double figure) {
  return isfinite(figure) ? json_real(figure) : json_null();
}

static json_t *median(const struct ta_candidate *candidate, enum ta_metric metric) {
  if (candidate->runs == 0)
    return json_null();
  const double figure = ta_candidate_median(candidate, metric);
  return metric == TA_MEMORY ? json_integer(llround(figure)) : number(figure);
}

/* -1 if the candidate costs less than the baseline, 1 if more, and 0 within the noise. */
static int verdict(const struct ta_candidate *candidate, const struct ta_candidate *baseline,
                   enum ta_metric cost) {
  if (candidate->runs == 0)
    return 0;
  return ta_candidate_beats(baseline, candidate, cost) -
         ta_candidate_beats(candidate, baseline, cost);
}

static json_t *row_of(const struct ta_study *study, const struct ta_candidate *candidate) {
  static const char *const verdicts[] = {"better", "same", "worse"};
  const struct ta_candidate *const baseline = study->field.candidates;
  json_t *const times = json_array();
  for (size_t i = 0; i < candidate->runs; i++)
    json_array_append_new(times, number(candidate->samples[TA_TIME][i]));
  json_t *const row = json_object();
  json_object_set_new(row, "settings", ta_setting_to_json(candidate->setting));
  json_object_set_new(row, "prefix", ta_json_take_text(ta_study_prefix(study, candidate)));
  json_object_set_new(row, "ocamlrunparam",
                      ta_json_take_text(ta_study_parameters(study, candidate)));
  json_object_set_new(row, "treealloc_run", json_boolean(ta_study_needs_run(study, candidate)));
  json_object_update_new(
      row, json_pack("{s:s?, s:o, s:o, s:o, s:o, s:o, s:s, s:s}", "rejected", candidate->rejection,
                     "times_s", times, "time_s", median(candidate, TA_TIME), "peak_rss_bytes",
                     median(candidate, TA_MEMORY), "gc_s", median(candidate, TA_GC_TIME),
                     "max_pause_s", median(candidate, TA_PAUSE), "time",
                     verdicts[verdict(candidate, baseline, TA_TIME) + 1], "memory",
                     verdicts[verdict(candidate, baseline, TA_MEMORY) + 1]));
  return row;
}

json_t *ta_result_of(const struct ta_study *study) {
  static const char *const endings[] = {[TA_GOING] = "complete",
                                        [TA_OUT_OF_TIME] = "out_of_time",
                                        [TA_STOPPED_BY_USER] = "interrupted",
                                        [TA_STOPPED_BY_FAILURE] = "failed"};
  const struct ta_field *const field = &study->field;
  json_t *const candidates = json_array(), *const best = json_array();
  for (size_t i = 0; i < field->count; i++)
    if (field->candidates[i].runs > 0 || field->candidates[i].rejection != NULL)
      json_array_append_new(candidates, row_of(study, &field->candidates[i]));
  /* A study that was cut short has not repeated its runs, so a single run has to do. */
  const bool confirmed = study->state == TA_GOING;
  const struct ta_selection front = ta_front(field, confirmed ? TA_FEWEST_RUNS : 1);
  for (size_t i = 0; i < front.count; i++)
    json_array_append_new(best, row_of(study, &field->candidates[front.indices[i]]));
  return json_pack("{s:i, s:o, s:s, s:s, s:I, s:O, s:O, s:o, s:o}", "format_version", 1, "command",
                   ta_json_command(study->words), "ending", endings[study->state], "clock",
                   study->by_wall_time ? "wall" : "cpu", "runs", (json_int_t)study->runs, "notes",
                   study->notes, "baseline", json_array_get(candidates, 0), "best", best,
                   "candidates", candidates);
}
