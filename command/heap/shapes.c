#include "command/heap/shapes.h"

#include "command/base/text.h"
#include "command/heap/places.h"
#include "command/report/format.h"

#include <stdlib.h>
#include <string.h>

/* A record seldom has more fields than this, so a larger block is taken for an array. */
enum { MOST_RECORD_FIELDS = 32, WORD_BYTES = 8 };

char *ta_function_at(const json_t *snapshot, json_int_t address) {
  json_t *const place = ta_place_of_code(snapshot, address);
  const char *const name = ta_string(place, "function");
  const bool is_anonymous = strstr(name, ".fun_") != NULL || strstr(name, "(fun)") != NULL;
  char *const text = is_anonymous && ta_number(place, "line") != 0
                         ? ta_format("%s (%s:%lld)", name, ta_file_name(ta_string(place, "file")),
                                     ta_number(place, "line"))
                         : ta_format("%s", name);
  json_decref(place);
  return text;
}

char *ta_fiber_waits_in(const json_t *snapshot, const json_t *line) {
  if (json_object_get(line, "frames") == NULL)
    return NULL;
  json_t *const places = ta_places_of(snapshot, json_object_get(line, "frames"), true);
  json_t *const blamed = ta_place_to_blame(places);
  char *const name = ta_format("%s", ta_string(blamed, "function"));
  json_decref(blamed);
  json_decref(places);
  return name;
}

static char *describe_closure(const json_t *snapshot, const json_t *line) {
  char *const function = ta_function_at(snapshot, ta_number(line, "code"));
  char *const text = strncmp(function, "caml_curry", strlen("caml_curry")) == 0
                         ? ta_format("partial application")
                         : ta_format("closure of %s", function);
  free(function);
  return text;
}

char *ta_shape_of_group(const json_t *snapshot, const json_t *line) {
  static const char *const nouns[][2] = {
      {"lazy", "lazy value"}, {"floats", "float array"}, {"abstract", "abstract block"}};
  const char *const form = ta_string(line, "form");
  const json_int_t fields = ta_number(line, "fields");
  char *const waiter = ta_fiber_waits_in(snapshot, line);
  if (waiter != NULL) {
    char *const text = ta_format("fiber waiting in %s", waiter);
    free(waiter);
    return text;
  }
  if (strcmp(form, "closure") == 0)
    return describe_closure(snapshot, line);
  if (strcmp(form, "custom") == 0)
    return ta_format("custom block \"%s\"", ta_string(line, "identifier"));
  if (strcmp(form, "block") == 0)
    return fields > MOST_RECORD_FIELDS
               ? ta_format("array")
               : ta_format("block of %s", ta_counted((double)fields, "field").text);
  for (size_t i = 0; i < sizeof nouns / sizeof *nouns; i++)
    if (strcmp(form, nouns[i][0]) == 0)
      return ta_format("%s", nouns[i][1]);
  return ta_format("%s", form);
}

char *ta_shape_of_step(const json_t *snapshot, const json_t *line) {
  char *text = ta_shape_of_group(snapshot, line);
  const double fields = ta_figure(line, "fields");
  const bool is_array = strcmp(text, "array") == 0;
  if (is_array || strcmp(text, "float array") == 0)
    ta_append(&text, " of ", ta_count(fields).text);
  else if (strcmp(text, "string") == 0)
    ta_append(&text, " of ", ta_bytes(fields * WORD_BYTES).text);
  if (ta_number(line, "repeats") > 1)
    ta_append(&text, " ",
              ta_label("(%s in a row)", ta_count(ta_figure(line, "repeats")).text).text);
  if (!is_array && json_object_get(line, "field") != NULL &&
      strcmp(ta_string(line, "form"), "block") == 0 && fields > 1)
    ta_append(&text, ", ", ta_label("field %lld", ta_number(line, "field")).text);
  if (ta_number(line, "left_out") != 0)
    ta_append(&text, " ",
              ta_label("(after %s more)", ta_count(ta_figure(line, "left_out")).text).text);
  return text;
}
