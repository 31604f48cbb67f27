#include "command/report/rules.h"

#include "command/base/json.h"
#include "command/base/parameters.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double ta_evidence(const json_t *program, const char *key) {
  return ta_figure(json_object_get(program, "evidence"), key);
}

double ta_setting(const json_t *program, const char *key) {
  return ta_figure(json_object_get(program, "settings"), key);
}

bool ta_allocator_is(const json_t *program, const char *name) {
  return strcmp(ta_string(json_object_get(program, "settings"), "allocator"), name) == 0;
}

bool ta_has_domains(const json_t *program) {
  return json_is_array(json_object_get(program, "domains"));
}

double ta_each_process(const json_t *program, double total) {
  return total / ta_figure(program, "processes");
}

double ta_of_cpu(const json_t *program, double seconds) {
  return seconds / ta_figure(program, "cpu_s");
}

bool ta_matters(const json_t *program, double seconds, double least_share) {
  return seconds >= 0.02 && ta_of_cpu(program, seconds) >= least_share;
}

bool ta_walks_a_list(const json_t *program) {
  return ta_allocator_is(program, "next-fit") || ta_allocator_is(program, "first-fit");
}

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
  const struct ta_label number = letter == 's' ? ta_parameter(value) : ta_label("%.0f", value);
  char *items = ta_parameters_without((char[]){letter, '\0'});
  ta_append(&items, ",", ta_label("%c=%s", letter, number.text).text);
  char *const text = ta_parameters_assignment(items);
  free(items);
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
