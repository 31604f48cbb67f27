#include "command/report/rules.h"

#include "command/base/json.h"
#include "command/base/parameters.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"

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

bool ta_is_paced_by_custom_blocks(const json_t *program) {
  return ta_evidence(program, "custom_share") >= 0.5;
}

double ta_unless_explicit(const json_t *program, double seconds) {
  const double compact_s = fmax(ta_figure(program, "compact_s"), 0);
  const double explicit_s = fmax(ta_figure(program, "explicit_s") - compact_s, 0);
  const double major_s = ta_figure(program, "mark_s") + ta_figure(program, "sweep_s");
  return seconds * fmax(1 - explicit_s / major_s, 0);
}

const json_t *ta_main_cause(const json_t *program, const char *key, const char *const *names) {
  const json_t *found = NULL;
  for (; *names != NULL; names++) {
    const json_t *const row = ta_cause_row(program, *names);
    if (ta_figure(row, key) > fmax(ta_figure(found, key), 0))
      found = row;
  }
  return found;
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

struct change {
  const struct parameter *parameter;
  double value;
};

static struct change change_of(const char *key, double value) {
  const struct parameter *parameter = parameters;
  while (strcmp(parameter->key, key) != 0)
    parameter++;
  return (struct change){parameter, value};
}

/* The program ran with our environment. Its other parameters stay, in their order. */
static char *as_variable(const struct change *changes, size_t count) {
  char letters[sizeof parameters / sizeof *parameters + 1] = "";
  for (size_t i = 0; i < count; i++)
    letters[i] = changes[i].parameter->letter;
  char *items = ta_parameters_without(letters);
  for (size_t i = 0; i < count; i++) {
    const double value = changes[i].value;
    const struct ta_label number =
        letters[i] == 's' ? ta_parameter(value) : ta_label("%.0f", value);
    ta_append(&items, ",", ta_label("%c=%s", letters[i], number.text).text);
  }
  char *const text = ta_parameters_assignment(items);
  free(items);
  return text;
}

static char *as_call(const struct change *changes, size_t count) {
  char *fields = NULL;
  for (size_t i = 0; i < count; i++)
    ta_append(&fields, "; ",
              ta_label("%s = %.0f", changes[i].parameter->field, changes[i].value).text);
  char *const text = ta_format("Gc.set { (Gc.get ()) with %s }", fields);
  free(fields);
  return text;
}

static bool program_sets(const json_t *program, const struct parameter *parameter) {
  const double at_start = ta_figure(json_object_get(program, "startup_settings"), parameter->key);
  /* The runtime rounds the minor heap up to whole pages, and to its least size. */
  const double slack = parameter->letter == 's' ? 4096 : 0;
  return fabs(ta_setting(program, parameter->key) - at_start) > slack;
}

char *ta_setting_text(const json_t *program, const char *key, double value) {
  const struct change change = change_of(key, value);
  return (program_sets(program, change.parameter) ? as_call : as_variable)(&change, 1);
}

char *ta_sizes_text(const json_t *program, double minor_heap_words, double space_overhead) {
  if (minor_heap_words == ta_setting(program, "minor_heap_words"))
    return ta_setting_text(program, "space_overhead", space_overhead);
  if (space_overhead == ta_setting(program, "space_overhead"))
    return ta_setting_text(program, "minor_heap_words", minor_heap_words);
  const struct change both[] = {change_of("minor_heap_words", minor_heap_words),
                                change_of("space_overhead", space_overhead)};
  const bool is_set =
      program_sets(program, both[0].parameter) || program_sets(program, both[1].parameter);
  return (is_set ? as_call : as_variable)(both, 2);
}
