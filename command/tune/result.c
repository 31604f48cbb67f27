#include "command/tune/result.h"

#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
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

static bool is_repeated(const struct ta_candidate *candidate, const struct ta_candidate *baseline) {
  return candidate->runs >= TA_FEWEST_RUNS && baseline->runs >= TA_FEWEST_RUNS;
}

static double change(const struct ta_candidate *candidate, const struct ta_candidate *baseline,
                     enum ta_metric cost) {
  return ta_candidate_median(candidate, cost) / ta_candidate_median(baseline, cost) - 1;
}

/* -1 if the candidate costs less than the baseline, 1 if more, and 0 within the noise. Without
 * repeats the noise is not known, and is taken to be large. */
static int verdict(const struct ta_candidate *candidate, const struct ta_candidate *baseline,
                   enum ta_metric cost) {
  static const double unknown_noise = 0.25;
  if (candidate->runs == 0 || (!is_repeated(candidate, baseline) &&
                               !(fabs(change(candidate, baseline, cost)) > unknown_noise)))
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

/* The rows of the front that have been `repeated`, or else those that have not. */
static json_t *front_rows(const struct ta_study *study, bool repeated) {
  const struct ta_field *const field = &study->field;
  json_t *const rows = json_array();
  if (field->candidates[0].runs == 0 || (!repeated && study->state == TA_GOING))
    return rows;
  const struct ta_selection front = ta_front(field, repeated ? TA_FEWEST_RUNS : 1);
  for (size_t i = 0; i < front.count; i++)
    if (is_repeated(&field->candidates[front.indices[i]], field->candidates) == repeated)
      json_array_append_new(rows, row_of(study, &field->candidates[front.indices[i]]));
  return rows;
}

/* The repeated setting with the lowest time, other than the baseline and `except`; or NULL. */
static const struct ta_candidate *fastest(const struct ta_field *field,
                                          const struct ta_candidate *except) {
  const struct ta_candidate *found = NULL;
  for (const struct ta_candidate *each = field->candidates + 1;
       each < field->candidates + field->count; each++)
    if (each != except && each->rejection == NULL && is_repeated(each, field->candidates) &&
        (found == NULL || ta_candidate_median(each, TA_TIME) < ta_candidate_median(found, TA_TIME)))
      found = each;
  return found;
}

static double noise_share(const struct ta_candidate *baseline) {
  return baseline->runs < TA_FEWEST_RUNS
             ? (double)NAN
             : ta_candidate_spread(baseline, TA_TIME) / ta_candidate_median(baseline, TA_TIME);
}

/* Says how far the fastest setting can be believed. From malloc. */
static char *conclusion(const struct ta_field *field) {
  const struct ta_candidate *const baseline = field->candidates, *const winner =
                                                                     fastest(field, NULL);
  if (baseline->runs < TA_FEWEST_RUNS)
    return ta_format("There were too few runs to tell any difference from noise.");
  const struct ta_label noise = ta_percent(noise_share(baseline));
  if (winner == NULL || change(winner, baseline, TA_TIME) >= 0)
    return ta_format("No setting that was repeated is faster. The program's own runs vary by %s.",
                     noise.text);
  const struct ta_label lead = ta_percent(-change(winner, baseline, TA_TIME));
  if (!ta_candidate_beats(winner, baseline, TA_TIME))
    return ta_format(
        "The fastest setting leads by %s, which is within the noise: the program's own "
        "runs vary by %s.",
        lead.text, noise.text);
  const struct ta_candidate *const second = fastest(field, winner);
  const bool is_close = second != NULL && !ta_candidate_beats(winner, second, TA_TIME);
  return ta_format("The fastest setting leads by %s, confirmed in %zu runs; the program's own vary "
                   "by %s.%s",
                   lead.text, winner->runs, noise.text,
                   is_close ? " Its lead over the next is within the noise." : "");
}

json_t *ta_result_of(const struct ta_study *study) {
  static const char *const endings[] = {[TA_GOING] = "complete",
                                        [TA_OUT_OF_TIME] = "out_of_time",
                                        [TA_STOPPED_BY_USER] = "interrupted",
                                        [TA_STOPPED_BY_FAILURE] = "failed"};
  const struct ta_field *const field = &study->field;
  json_t *const candidates = json_array();
  for (size_t i = 0; i < field->count && field->candidates[0].runs > 0; i++)
    if (field->candidates[i].runs > 0 || field->candidates[i].rejection != NULL)
      json_array_append_new(candidates, row_of(study, &field->candidates[i]));
  return json_pack("{s:i, s:o, s:s, s:s, s:I, s:O, s:O?, s:o, s:o, s:o, s:o, s:o}",
                   "format_version", 1, "command", ta_json_command(study->words), "ending",
                   endings[study->state], "clock", study->by_wall_time ? "wall" : "cpu", "runs",
                   (json_int_t)study->runs, "notes", study->notes, "baseline",
                   json_array_get(candidates, 0), "best", front_rows(study, true), "unconfirmed",
                   front_rows(study, false), "noise_share", number(noise_share(field->candidates)),
                   "conclusion", ta_json_take_text(conclusion(field)), "candidates", candidates);
}
