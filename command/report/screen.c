#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/causes.h"
#include "command/report/figures.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/report/report.h"

#include <stdlib.h>

enum { SCREEN_LINES = 40 };

/* How many of each thing the screen shows, from the fullest plan to the shortest. The first that
 * fits is used. `explained` counts the diagnoses that are given with their evidence. */
static const struct plan {
  size_t allocators, causes, rows, explained, diagnoses, notes;
} plans[] = {{8, 4, 20, 8, 8, 8}, {5, 3, 20, 8, 8, 8}, {3, 2, 20, 8, 8, 8},
             {3, 1, 20, 2, 5, 4}, {3, 0, 20, 1, 4, 4}, {3, 0, 12, 1, 3, 3},
             {3, 0, 8, 1, 3, 2},  {3, 0, 6, 0, 3, 2},  {2, 0, 3, 0, 2, 1}};

static void print_command(FILE *stream, const json_t *command) {
  char *line = ta_format("treealloc time:");
  for (size_t i = 0; i < json_array_size(command) && i < TA_COLUMNS; i++) {
    char *const word = ta_shell_word(json_string_value(json_array_get(command, i)));
    ta_append(&line, " ", word);
    free(word);
  }
  fprintf(stream, "%s\n", ta_fitted(line, TA_COLUMNS).text);
  free(line);
}

static void print_run(FILE *stream, const json_t *report) {
  const int number = (int)json_integer_value(json_object_get(report, "signal"));
  const struct ta_label end = number != 0
                                  ? ta_killed(number)
                                  : ta_label("exit status %.0f", ta_figure(report, "exit_status"));
  const double processes = ta_figure(report, "processes");
  ta_print_entry(stream, "Run", "%s after %s%s", end.text,
                 ta_seconds(ta_figure(report, "wall_s")).text,
                 processes != 1 ? ta_label("; %.0f OCaml processes", processes).text : "");
}

static void print_runtime(FILE *stream, const json_t *program, bool is_named) {
  const json_t *const settings = json_object_get(program, "settings");
  char *const chosen = ta_format(", %s, s=%s,o=%.0f", ta_string(settings, "allocator"),
                                 ta_parameter(ta_figure(settings, "minor_heap_words")).text,
                                 ta_figure(settings, "space_overhead"));
  ta_print_entry(stream, is_named ? "Busiest" : "Runtime", "%s%sOCaml %s %s%s",
                 is_named ? ta_fitted(ta_string(program, "name"), 22).text : "",
                 is_named ? ": " : "", ta_string(program, "ocaml"), ta_string(program, "backend"),
                 ta_figure(settings, "space_overhead") >= 0 ? chosen : "");
  free(chosen);
}

static void print_notes(FILE *stream, const json_t *report, size_t most) {
  if (ta_figure(report, "lost_event_words") > 0)
    ta_print_entry(stream, "Lost", "%s of the runtime's events; what needs them is unknown",
                   ta_counted(ta_figure(report, "lost_event_words"), "word").text);
  const json_t *const notes = json_object_get(report, "notes");
  for (size_t i = 0; i < json_array_size(notes) && i < most; i++)
    ta_print_entry(stream, "Note", "%s", json_string_value(json_array_get(notes, i)));
  if (json_array_size(notes) > most)
    ta_print_entry(stream, "Note", "%zu more in --json and --html", json_array_size(notes) - most);
}

static void print_diagnosis(FILE *stream, const json_t *programs, const json_t *diagnosis,
                            bool is_explained) {
  const json_t *const program = json_array_get(programs, (size_t)ta_figure(diagnosis, "program"));
  const bool is_named = json_array_size(programs) > 1;
  const char *const setting = ta_string(diagnosis, "setting");
  ta_print_entry(stream, "Diagnosis", "%s%s%s.%s%s %s",
                 is_named ? ta_fitted(ta_string(program, "name"), 24).text : "",
                 is_named ? ": " : "", ta_string(diagnosis, "title"), is_explained ? " " : "",
                 is_explained ? ta_string(diagnosis, "evidence") : "",
                 is_explained || *setting == '\0' ? ta_string(diagnosis, "advice") : "");
  ta_print_culprit(stream, json_object_get(diagnosis, "culprit"));
  if (*setting != '\0')
    ta_print_line(stream, ta_padded("  try", TA_MARGIN).text, setting); /* whole, to be pasted */
}

static void print_diagnoses(FILE *stream, const json_t *report, const struct plan *plan) {
  const json_t *const diagnoses = json_object_get(report, "diagnoses");
  const size_t count = json_array_size(diagnoses);
  if (count == 0)
    ta_print_entry(stream, "Diagnosis", "none");
  for (size_t i = 0; i < count && i < plan->diagnoses; i++)
    print_diagnosis(stream, json_object_get(report, "programs"), json_array_get(diagnoses, i),
                    i < plan->explained);
  if (count > plan->diagnoses)
    ta_print_entry(stream, "Diagnosis", "%zu more in --json and --html", count - plan->diagnoses);
}

static void print_screen(FILE *stream, const json_t *report, const struct plan *plan) {
  const json_t *const programs = json_object_get(report, "programs");
  const bool is_build = json_array_size(programs) > 1;
  print_command(stream, json_object_get(report, "command"));
  print_run(stream, report);
  if (json_array_size(programs) == 1)
    print_runtime(stream, json_array_get(programs, 0), false);
  print_notes(stream, report, plan->notes);
  ta_print_phases(stream, report);
  ta_print_pauses_and_memory(stream, report);
  if (!is_build)
    ta_print_outside(stream, report);
  ta_print_programs(stream, report, plan->rows);
  if (is_build)
    print_runtime(stream, json_array_get(programs, 0), true);
  ta_print_holes(stream, report);
  ta_print_domains(stream, report, plan->rows);
  ta_print_causes(stream, report, plan->causes);
  ta_print_allocators(stream, report, plan->allocators);
  print_diagnoses(stream, report, plan);
}

static size_t count_lines(const char *text) {
  size_t lines = 0;
  for (; *text != '\0'; text++)
    lines += *text == '\n';
  return lines;
}

/* It goes out in one write, so that it stays whole beside the output of a parallel build. */
void ta_report_print_screen(FILE *stream, const json_t *report) {
  if (json_array_size(json_object_get(report, "programs")) == 0) {
    ta_print_line(stream, "treealloc: ", ta_why_nothing_was_measured(report));
    return;
  }
  char *text = NULL;
  for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
    size_t bytes = 0;
    free(text);
    FILE *const draft = ta_allocated(open_memstream(&text, &bytes));
    print_screen(draft, report, &plans[i]);
    fclose(draft);
    if (count_lines(text) <= SCREEN_LINES)
      break;
  }
  fputs(text, stream);
  free(text);
}
