#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/report/format.h"
#include "command/tune/result.h"

#include <string.h>

/* A difference within the noise is not shown as a figure. */
static void print_change(FILE *stream, const json_t *row, const json_t *baseline, const char *key,
                         const char *verdict) {
  if (row == baseline)
    fprintf(stream, " %5s", "");
  else if (strcmp(ta_string(row, verdict), "same") == 0)
    fprintf(stream, " %5s", "~");
  else
    fprintf(stream, " %+4.0f%%", 100 * (ta_figure(row, key) / ta_figure(baseline, key) - 1));
}

static void print_row(FILE *stream, const json_t *row, const json_t *baseline) {
  fprintf(stream, "%9s", ta_seconds(ta_figure(row, "time_s")).text);
  print_change(stream, row, baseline, "time_s", "time");
  fprintf(stream, " %9s", ta_bytes(ta_figure(row, "peak_rss_bytes")).text);
  print_change(stream, row, baseline, "peak_rss_bytes", "memory");
  ta_print_line(stream, "  ", row == baseline ? "(as it is)" : ta_string(row, "prefix"));
}

/* They get no figures, since a single run may be lucky. */
static void print_unconfirmed(FILE *stream, const json_t *rows) {
  if (json_array_size(rows) > 0)
    fputs("These looked good, but were not repeated, so that may be luck:\n", stream);
  for (size_t i = 0; i < json_array_size(rows); i++)
    ta_print_line(stream, "  ", ta_string(json_array_get(rows, i), "prefix"));
}

void ta_result_print_screen(FILE *stream, const json_t *result) {
  const json_t *const baseline = json_object_get(result, "baseline");
  const json_t *const best = json_object_get(result, "best");
  const json_t *const notes = json_object_get(result, "notes");
  const char *const ending = ta_string(result, "ending");
  const bool complete = strcmp(ending, "complete") == 0;
  const struct ta_label runs = ta_counted(ta_figure(result, "runs"), "run");
  if (!json_is_object(baseline))
    return; /* the failure has been shown */
  if (complete)
    fprintf(stream, "\nThe best trade-offs of time against memory, from %s:\n\n", runs.text);
  else
    fprintf(stream, "\nResults so far (%s after %s):\n\n",
            strcmp(ending, "out_of_time") == 0 ? "out of time" : ending, runs.text);
  fprintf(stream, "%9s %5s %9s %5s  %s\n",
          strcmp(ta_string(result, "clock"), "cpu") == 0 ? "CPU time" : "wall time", "", "peak RSS",
          "", "put before the program");
  print_row(stream, baseline, baseline);
  for (size_t i = 0; i < json_array_size(best); i++)
    print_row(stream, json_array_get(best, i), baseline);
  if (json_array_size(best) > 0)
    fputs("\nFigures are medians. ~ is a difference that cannot be told from noise.\n", stream);
  else
    fprintf(stream, "\nNo setting %s faster or smaller by more than the noise.\n",
            complete ? "is" : "has yet proved");
  ta_print_wrapped(stream, "", ta_string(result, "conclusion"));
  print_unconfirmed(stream, json_object_get(result, "unconfirmed"));
  for (size_t i = 0; i < json_array_size(notes); i++)
    ta_print_wrapped(stream, "Note: ", json_string_value(json_array_get(notes, i)));
}
