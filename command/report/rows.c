/* The screen report's tables: a row for each program of a build, and for each domain. */
#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/figures.h"
#include "command/report/format.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

struct column {
  const char *heading, *key;
  struct ta_label (*show)(double);
  bool is_peak;     /* rows combine by their maximum, not by their sum */
  const char *over; /* the key of a divisor, or NULL */
};

struct table {
  const char *heading;
  int name_columns;
  char *(*name)(const json_t *row);
  const struct column *columns; /* ends with one that has no heading */
};

static double combine(const json_t *rows, size_t from, size_t to, const char *key, bool is_peak) {
  double result = 0;
  for (size_t i = from; i < to; i++) {
    const double value = ta_figure(json_array_get(rows, i), key);
    result = !is_peak ? result + value : isnan(value) || value > result ? value : result;
  }
  return result;
}

/* One line for the rows from `from` to before `to`. Frees `name`. */
static void print_row(FILE *stream, const struct table *table, char *name, const json_t *rows,
                      size_t from, size_t to) {
  fprintf(stream, "  %s", ta_padded(name, table->name_columns).text);
  for (const struct column *column = table->columns; column->heading != NULL; column++) {
    const double divisor = column->over ? combine(rows, from, to, column->over, false) : 1;
    fprintf(stream, " %8s",
            column->show(combine(rows, from, to, column->key, column->is_peak) / divisor).text);
  }
  fputc('\n', stream);
  free(name);
}

static void print_table(FILE *stream, const struct table *table, const json_t *rows, size_t most) {
  const size_t count = json_array_size(rows), shown = count <= most ? count : most - 1;
  if (count < 2)
    return;
  fprintf(stream, "%-*s", table->name_columns + 2, table->heading);
  for (const struct column *column = table->columns; column->heading != NULL; column++)
    fprintf(stream, " %8s", column->heading);
  fputc('\n', stream);
  for (size_t i = 0; i < shown; i++)
    print_row(stream, table, table->name(json_array_get(rows, i)), rows, i, i + 1);
  if (shown < count)
    print_row(stream, table, ta_format("%zu more", count - shown), rows, shown, count);
  print_row(stream, table, ta_format("total"), rows, 0, count);
}

static char *program_name(const json_t *row) {
  return ta_format("%s", ta_string(row, "name"));
}

void ta_print_programs(FILE *stream, const json_t *report, size_t most) {
  static const struct column columns[] = {{"runs", "processes", .show = ta_count},
                                          {"CPU", "cpu_s", .show = ta_seconds},
                                          {"GC", "gc_s", ta_percent, .over = "cpu_s"},
                                          {"longest", "max_pause_s", ta_seconds, .is_peak = true},
                                          {"words", "allocated_words", .show = ta_count},
                                          {"peak RSS", "peak_rss_bytes", ta_bytes, .is_peak = true},
                                          {0}};
  print_table(stream, &(struct table){"Programs", 24, program_name, columns},
              json_object_get(report, "programs"), most);
}

static char *domain_name(const json_t *row) {
  return ta_format("%.0f%s", ta_figure(row, "domain"),
                   ta_figure(row, "lost_event_words") > 0 ? " (lost some)" : "");
}

void ta_print_domains(FILE *stream, const json_t *report, size_t most) {
  static const struct column columns[] = {{"GC", "gc_s", .show = ta_seconds},
                                          {"minor", "minor_s", .show = ta_seconds},
                                          {"mark", "mark_s", .show = ta_seconds},
                                          {"sweep", "sweep_s", .show = ta_seconds},
                                          {"compact", "compact_s", .show = ta_seconds},
                                          {"longest", "max_pause_s", ta_seconds, .is_peak = true},
                                          {"words", "minor_words", .show = ta_count},
                                          {0}};
  print_table(stream, &(struct table){"Domains", 15, domain_name, columns},
              json_object_get(report, "domains"), most);
}
