/* treealloc tune: its options, and the order of its work. */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/launch/child.h"
#include "command/launch/scratch.h"
#include "command/subcommands.h"
#include "command/tune/result.h"
#include "command/tune/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JSON, HTML, OUTPUTS, DEFAULT_REPEATS = 5 };

static const char help[] =
    "Usage: treealloc tune [OPTION]... [--] PROGRAM [ARG]...\n\n"
    "Runs PROGRAM many times, over allocator, minor heap size and space_overhead, and prints\n"
    "the best trades of time against memory, with the settings to paste. PROGRAM must be safe\n"
    "to repeat and to stop: a run that takes five times as long as usual is stopped.\n\n"
    "  --json FILE       also write the results for scripts; - is standard output\n"
    "  --html FILE       also write one self-contained page, with a plot\n"
    "  --repeat N        run each leading setting N times, from 3 to 50, to tell it from noise "
    "[5]\n"
    "  --budget SECONDS  fit the search and the repeats into this long; 10m and 1h work too\n"
    "  --wall            compare wall time, not CPU time: for programs that work in parallel\n"
    "  -h, --help        print this and exit\n\n"
    "Every run reads the same standard input, or none from a terminal. Its output is discarded.\n"
    "Ctrl-C gives the results so far. A run that fails stops the search: the end of its standard\n"
    "error is shown, and its exit status becomes ours.";

static size_t parse_repeats(const char *text) {
  char *end = NULL;
  const long count = strtol(text, &end, 10);
  if (*end != '\0' || count < TA_FEWEST_RUNS || count > TA_MOST_RUNS)
    ta_fail(TA_EXIT_FAILURE, "--repeat needs a number from %d to %d, not '%s'", TA_FEWEST_RUNS,
            TA_MOST_RUNS, text);
  return (size_t)count;
}

static double parse_duration_s(const char *text) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  char *end = NULL;
  const double count = strtod(text, &end);
  for (size_t i = 0; i < sizeof units / sizeof *units; i++)
    if (count > 0 && strcmp(end, units[i].name) == 0)
      return count * units[i].seconds;
  ta_fail(TA_EXIT_FAILURE, "--budget needs a time such as 90, 90s, 10m or 1h, not '%s'", text);
}

/* Returns false if the user only wants help. */
static bool parse(int argc, char **argv, struct ta_study *study, struct ta_output *outputs) {
  enum { REPEAT = OUTPUTS, BUDGET, WALL };
  static const struct option options[] = {{"json", required_argument, NULL, JSON},
                                          {"html", required_argument, NULL, HTML},
                                          {"repeat", required_argument, NULL, REPEAT},
                                          {"budget", required_argument, NULL, BUDGET},
                                          {"wall", no_argument, NULL, WALL},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  study->repeats = DEFAULT_REPEATS;
  study->budget_s = INFINITY;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == TA_OPTION_HELP)
      return false;
    if (option < OUTPUTS)
      outputs[option].name = optarg;
    else if (option == REPEAT)
      study->repeats = parse_repeats(optarg);
    else if (option == BUDGET)
      study->budget_s = parse_duration_s(optarg);
    study->by_wall_time |= option == WALL;
  }
  study->words = ta_program_words(argv);
  return true;
}

int ta_tune_main(int argc, char **argv) {
  static struct ta_study study;
  static struct ta_program program;
  struct ta_output outputs[OUTPUTS] = {{.option = "--json", .print = ta_print_json},
                                       {.option = "--html", .print = ta_result_print_html}};
  if (!parse(argc, argv, &study, outputs)) {
    puts(help);
    return 0;
  }
  program = ta_program_find(study.words[0]);
  study.program = &program;
  study.most_runs = ta_search_most_runs(study.repeats);
  ta_outputs_prepare(outputs, OUTPUTS, program.path, study.words);
  ta_trial_prepare();
  fprintf(stderr,
          "treealloc: the program is run many times, up to %zu, and its output is discarded.\n"
          "Ctrl-C gives the results so far.\n",
          study.most_runs);
  ta_search(&study);
  ta_scratch_remove();

  json_t *const result = ta_result_of(&study);
  const bool written = ta_outputs_write(outputs, OUTPUTS, result);
  ta_result_print_screen(stderr, result);
  json_decref(result);
  if (!written)
    return TA_EXIT_FAILURE;
  if (study.wait_status != 0)
    ta_child_imitate((struct ta_child){.wait_status = study.wait_status});
  return 0;
}
