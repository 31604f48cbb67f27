#include "command/report/causes.h"

#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/figures.h"
#include "command/report/format.h"
#include "command/report/query.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cause that has started no cycle is shown if it has started a tenth of the minor collections. */
static bool is_shown(const json_t *report, const json_t *row) {
  return ta_figure(row, "major_cycles") > 0 ||
         ta_figure(row, "minor_collections") >=
             fmax(ta_figure(report, "minor_collections") / 10, 10);
}

static void print_cause(FILE *stream, const json_t *row) {
  enum { COUNT_COLUMNS = 12, CAUSE_COLUMNS = 15, NAME_COLUMNS = 43 };
  const json_t *const culprit = ta_first_culprit(row);
  const double cycles = ta_figure(row, "major_cycles");
  char *const cause = ta_format("%s", ta_string(row, "cause"));
  for (char *gap = cause; strchr(cause, '.') == NULL && (gap = strchr(gap, '_')) != NULL;)
    *gap = ' ';
  fprintf(stream, "  %*s  ", COUNT_COLUMNS,
          cycles > 0 ? ta_counted(cycles, "cycle").text
                     : ta_counted(ta_figure(row, "minor_collections"), "minor").text);
  if (*ta_string(culprit, "function") == '\0')
    fprintf(stream, "%s\n", ta_fitted(cause, CAUSE_COLUMNS).text);
  else
    fprintf(stream, "%s%4s  %s\n", ta_padded(cause, CAUSE_COLUMNS).text,
            ta_percent(ta_figure(culprit, "share")).text,
            ta_fitted(ta_string(culprit, "function"), NAME_COLUMNS).text);
  free(cause);
}

void ta_print_causes(FILE *stream, const json_t *report, size_t most) {
  const json_t *const rows = json_object_get(report, "causes");
  for (size_t i = 0, shown = 0; i < json_array_size(rows) && shown < most; i++) {
    if (!is_shown(report, json_array_get(rows, i)))
      continue;
    if (shown++ == 0)
      ta_print_entry(stream, "Causes",
                     "of collections, each with the function that has most of it");
    print_cause(stream, json_array_get(rows, i));
  }
}

void ta_print_outside(FILE *stream, const json_t *report) {
  const json_t *const outside = json_object_get(report, "outside");
  const double bytes = ta_figure(outside, "peak_bytes");
  if (bytes >= fmax(8 << 20, ta_figure(report, "peak_rss_bytes") / 10))
    ta_print_entry(stream, "Outside", "the heap, from malloc: peak %s, last %s, %s in all",
                   ta_bytes(bytes).text, ta_bytes(ta_figure(outside, "held_bytes")).text,
                   ta_bytes(ta_figure(outside, "taken_bytes")).text);
}

void ta_print_culprit(FILE *stream, const json_t *culprit) {
  enum { NAME_COLUMNS = TA_COLUMNS - TA_MARGIN - 1, FILE_COLUMNS = 40 };
  const char *const file = ta_file_name(ta_string(culprit, "file"));
  const char *const through = ta_string(culprit, "through");
  const char *const callee = *through != '\0' ? through : ta_string(culprit, "c_function");
  char *text = ta_format("%s", ta_fitted(ta_string(culprit, "function"), NAME_COLUMNS).text);
  if (*file != '\0' && ta_figure(culprit, "line") > 0)
    ta_append(
        &text, " ",
        ta_label("(%s:%.0f)", ta_fitted(file, FILE_COLUMNS).text, ta_figure(culprit, "line")).text);
  if (*callee != '\0')
    ta_append(&text, ", through ", ta_fitted(callee, NAME_COLUMNS).text);
  if (*text != '\0')
    ta_print_entry(stream, "  culprit", "%s", text);
  free(text);
}
