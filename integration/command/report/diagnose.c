#include "integration/command/report/advice.h"
#include "integration/command/report/format.h"
#include "integration/command/report/report.h"
#include "integration/command/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct parameter {
  const char *key, *field;
  char letter;
} parameters[] = {
    {"minor_heap_words", "minor_heap_size", 's'},
    {"space_overhead", "space_overhead", 'o'},
    {"max_overhead", "max_overhead", 'O'},
    {"allocation_policy", "allocation_policy", 'a'},
    {"custom_major_ratio", "custom_major_ratio", 'M'},
};

/* The program ran with our environment. Its other parameters stay, in their order. */
static char *with_parameter(char letter, double value) {
  const char *const inherited = getenv(getenv("OCAMLRUNPARAM") ? "OCAMLRUNPARAM" : "CAMLRUNPARAM");
  char *const old = ta_format("%s", inherited != NULL ? inherited : "");
  char *kept = ta_format("%s", ""), *rest = old;
  for (const char *entry = strsep(&rest, ","); entry != NULL; entry = strsep(&rest, ","))
    if (*entry != '\0' && *entry != letter) {
      char *const longer = ta_format("%s%s,", kept, entry);
      free(kept);
      kept = longer;
    }
  char *const all = letter == 's' ? ta_format("%ss=%s", kept, ta_parameter(value).text)
                                  : ta_format("%s%c=%.0f", kept, letter, value);
  char *const word = ta_shell_word(all), *const text = ta_format("OCAMLRUNPARAM=%s", word);
  free(old);
  free(kept);
  free(all);
  free(word);
  return text;
}

char *ta_setting_text(const json_t *program, const char *key, double value) {
  const struct parameter *parameter = parameters;
  while (strcmp(parameter->key, key) != 0)
    parameter++;
  const double at_start = ta_figure(json_object_get(program, "startup_settings"), key);
  const double at_end = ta_figure(json_object_get(program, "settings"), key);
  /* The runtime rounds the minor heap up to whole pages, and to its least size. */
  const double slack = parameter->letter == 's' ? 4096 : 0;
  if (fabs(at_end - at_start) > slack)
    return ta_format("Gc.set { (Gc.get ()) with %s = %.0f }", parameter->field, value);
  return with_parameter(parameter->letter, value);
}

static void insert_by_cost(json_t *diagnoses, json_t *diagnosis) {
  size_t place = 0;
  while (ta_figure(json_array_get(diagnoses, place), "cost_s") >= ta_figure(diagnosis, "cost_s"))
    place++;
  json_array_insert(diagnoses, place, diagnosis);
}

/* Text from the environment need not be UTF-8, which JSON must be. */
static json_t *setting_json(const char *setting) {
  json_t *const string = json_string(setting);
  return string != NULL || setting == NULL ? string
                                           : json_string(ta_fitted(setting, TA_COLUMNS).text);
}

void ta_report_diagnose(json_t *report) {
  const json_t *const programs = json_object_get(report, "programs");
  json_t *const all = json_array();
  json_object_set_new(report, "diagnoses", all);
  for (size_t i = 0; i < json_array_size(programs); i++) {
    json_t *const program = json_array_get(programs, i), *const own = json_array();
    json_object_set_new(program, "diagnoses", own);
    for (ta_rule *const *rule = ta_rules; *rule != NULL; rule++) {
      const struct ta_advice advice = (*rule)(program);
      if (advice.id == NULL)
        continue;
      json_t *const diagnosis =
          json_pack("{ss sI ss sf ss ss so?}", "id", advice.id, "program", (json_int_t)i, "title",
                    advice.title, "cost_s", fmax(advice.seconds, 0), "evidence", advice.evidence,
                    "advice", advice.remedy, "setting", setting_json(advice.setting));
      insert_by_cost(own, diagnosis);
      insert_by_cost(all, diagnosis);
      json_decref(diagnosis);
      free(advice.evidence);
      free(advice.remedy);
      free(advice.setting);
    }
  }
}
