#include "command/report/query.h"

#include "command/base/json.h"

#include <string.h>

double ta_bytes_in_holes(const json_t *holes, double from_bytes, double to_bytes) {
  const json_t *const classes = json_object_get(holes, "by_size");
  double bytes = 0;
  for (size_t i = 0; i < json_array_size(classes); i++) {
    const json_t *const class = json_array_get(classes, i);
    if (ta_figure(class, "from_bytes") >= from_bytes && ta_figure(class, "from_bytes") < to_bytes)
      bytes += ta_figure(class, "bytes");
  }
  return bytes;
}

const json_t *ta_cause_row(const json_t *program, const char *cause) {
  const json_t *const rows = json_object_get(program, "causes");
  for (size_t i = 0; i < json_array_size(rows); i++)
    if (strcmp(ta_string(json_array_get(rows, i), "cause"), cause) == 0)
      return json_array_get(rows, i);
  return NULL;
}

const json_t *ta_first_culprit(const json_t *row) {
  return json_array_get(json_object_get(row, "culprits"), 0);
}

const char *ta_why_nothing_was_measured(const json_t *report) {
  const char *const note = json_string_value(json_array_get(json_object_get(report, "notes"), 0));
  return note != NULL ? note : "no OCaml process was measured";
}
