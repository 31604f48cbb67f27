#include "command/base/json.h"
#include "command/report/report.h"
#include "command/report/rules.h"

#include <math.h>

static ta_rule *const rules[] = {
    ta_rule_free_list,   ta_rule_fragmentation,        ta_rule_promotion,
    ta_rule_deep_stack,  ta_rule_custom_blocks,        ta_rule_marking,
    ta_rule_compactions, ta_rule_explicit_collections, NULL};

static void insert_by_cost(json_t *diagnoses, json_t *diagnosis) {
  size_t place = 0;
  while (ta_figure(json_array_get(diagnoses, place), "cost_s") >= ta_figure(diagnosis, "cost_s"))
    place++;
  json_array_insert(diagnoses, place, diagnosis);
}

void ta_report_diagnose(json_t *report) {
  const json_t *const programs = json_object_get(report, "programs");
  json_t *const all = json_array();
  json_object_set_new(report, "diagnoses", all);
  for (size_t i = 0; i < json_array_size(programs); i++) {
    json_t *const program = json_array_get(programs, i), *const own = json_array();
    json_object_set_new(program, "diagnoses", own);
    for (ta_rule *const *rule = rules; *rule != NULL; rule++) {
      const struct ta_advice advice = (*rule)(program);
      if (advice.id == NULL)
        continue;
      json_t *const diagnosis =
          json_pack("{ss sI ss sf so so so}", "id", advice.id, "program", (json_int_t)i, "title",
                    advice.title, "cost_s", fmax(advice.seconds, 0), "evidence",
                    ta_json_take_text(advice.evidence), "advice", ta_json_take_text(advice.remedy),
                    "setting", ta_json_take_text(advice.setting));
      insert_by_cost(own, diagnosis);
      insert_by_cost(all, diagnosis);
      json_decref(diagnosis);
    }
  }
}
