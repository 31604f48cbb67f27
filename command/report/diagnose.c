#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/report.h"
#include "command/report/rules.h"

#include <math.h>
#include <string.h>

enum { MOST_EXPLAINERS = 5 };

/* A rule is not applied if an earlier one that `explains` the same figures better has drawn its
 * diagnosis. */
static const struct entry {
  ta_rule *rule;
  const char *explainers[MOST_EXPLAINERS];
} entries[] = {
    {ta_rule_weak_tables, {NULL}},
    {ta_rule_live_growth, {"weak_tables"}},
    {ta_rule_off_heap_growth, {NULL}},
    {ta_rule_free_list, {NULL}},
    {ta_rule_fragmentation, {NULL}},
    {ta_rule_oversized_heap, {"fragmentation", "weak_tables", "live_growth"}},
    {ta_rule_early_minors, {NULL}},
    {ta_rule_promotion, {"early_minors", "weak_tables", "live_growth"}},
    {ta_rule_deep_stack, {NULL}},
    {ta_rule_many_roots, {"deep_stack", "early_minors", "promotion"}},
    {ta_rule_custom_blocks, {NULL}},
    {ta_rule_ephemerons, {NULL}},
    {ta_rule_marking, {"weak_tables", "live_growth", "ephemerons"}},
    {ta_rule_large_blocks, {"marking", "weak_tables", "live_growth", "ephemerons"}},
    {ta_rule_compactions, {NULL}},
    {ta_rule_explicit_collections, {NULL}},
    {ta_rule_finalisers, {NULL}},
    {ta_rule_domain_waits,
     {"early_minors", "explicit_collections", "compactions", "custom_blocks"}},
};

static bool is_explained(const struct entry *entry, const json_t *diagnoses) {
  for (size_t i = 0; i < json_array_size(diagnoses); i++)
    for (size_t j = 0; j < MOST_EXPLAINERS && entry->explainers[j] != NULL; j++)
      if (strcmp(ta_string(json_array_get(diagnoses, i), "id"), entry->explainers[j]) == 0)
        return true;
  return false;
}

/* Memory that keeps growing ends a program in time, so it ranks above any cost. */
static double rank(const json_t *diagnosis) {
  return json_is_true(json_object_get(diagnosis, "grows")) ? (double)INFINITY
                                                           : ta_figure(diagnosis, "cost_s");
}

static void insert_by_rank(json_t *diagnoses, json_t *diagnosis) {
  size_t place = 0;
  while (rank(json_array_get(diagnoses, place)) >= rank(diagnosis))
    place++;
  json_array_insert(diagnoses, place, diagnosis);
}

static json_t *describe(const json_t *program, size_t index, struct ta_advice advice) {
  const struct ta_forecast *const forecast = &advice.forecast;
  const bool is_foreseen = forecast->saved_s > 0 && isfinite(forecast->more_bytes);
  if (is_foreseen)
    ta_append(&advice.remedy, " ", ta_forecast_text(program, *forecast).text);
  return json_pack(
      "{ss sI ss sf sb so so so so? so so}", "id", advice.id, "program", (json_int_t)index, "title",
      advice.title, "cost_s", fmax(advice.seconds, 0), "grows", advice.is_growth, "evidence",
      ta_json_take_text(advice.evidence), "advice", ta_json_take_text(advice.remedy), "setting",
      ta_json_take_text(advice.setting), "culprit", json_deep_copy(advice.culprit), "saved_s",
      is_foreseen ? json_real(forecast->saved_s) : json_null(), "more_bytes",
      is_foreseen ? json_integer(llround(forecast->more_bytes)) : json_null());
}

static void add(json_t *report, size_t index, struct ta_advice advice) {
  const json_t *const program = json_array_get(json_object_get(report, "programs"), index);
  if (advice.id == NULL)
    return;
  json_t *const diagnosis = describe(program, index, advice);
  insert_by_rank(json_object_get(program, "diagnoses"), diagnosis);
  insert_by_rank(json_object_get(report, "diagnoses"), diagnosis);
  json_decref(diagnosis);
}

/* Live data may grow for good reason, as in a compiler, and a setting may then still pay. */
static bool has_fault(const json_t *diagnoses) {
  for (size_t i = 0; i < json_array_size(diagnoses); i++)
    if (strcmp(ta_string(json_array_get(diagnoses, i), "id"), "live_growth") != 0)
      return true;
  return false;
}

void ta_report_diagnose(json_t *report) {
  const json_t *const programs = json_object_get(report, "programs");
  json_object_set_new(report, "diagnoses", json_array());
  for (size_t i = 0; i < json_array_size(programs); i++) {
    json_t *const program = json_array_get(programs, i), *const own = json_array();
    json_object_set_new(program, "diagnoses", own);
    for (size_t j = 0; j < sizeof entries / sizeof *entries; j++)
      if (!is_explained(&entries[j], own))
        add(report, i, entries[j].rule(program));
    if (i == 0 && !has_fault(own)) /* in a build, the busiest program is the one to tune */
      add(report, i, ta_rule_settings(program));
  }
  char *const doubt = ta_doubt_of_live_data(json_array_get(programs, 0));
  if (doubt != NULL)
    json_array_append_new(json_object_get(report, "notes"), ta_json_take_text(doubt));
}
