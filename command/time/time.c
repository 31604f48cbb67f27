/* treealloc time */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/report/report.h"
#include "command/subcommands.h"
#include "command/time/measure.h"

static const char help[] =
    "Usage: treealloc time [OPTION]... [--] PROGRAM [ARG]...\n\n"
    "Runs an unmodified OCaml program, native or bytecode, and reports on standard error where\n"
    "the collector's time went, which functions are behind it, and what to change. Every OCaml\n"
    "process that PROGRAM starts is measured too, and one that is killed still gets its report.\n\n"
    "  --json FILE   also write the report as JSON\n"
    "  --html FILE   also write one page with charts and a map of the heap, which costs more\n"
    "  --trace FILE  also write trace events, which Perfetto opens\n"
    "  -h, --help    print this and exit\n\n"
    "A FILE of - is standard output. The exit status is PROGRAM's.";

int ta_time_main(int argc, char **argv) {
  enum { JSON, HTML, TRACE, OUTPUTS };
  static const struct option options[] = {{"json", required_argument, NULL, JSON},
                                          {"html", required_argument, NULL, HTML},
                                          {"trace", required_argument, NULL, TRACE},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  struct ta_output outputs[OUTPUTS] = {{.option = "--json", .print = ta_print_json},
                                       {.option = "--html", .print = ta_report_print_html},
                                       {.option = "--trace", .print = ta_report_print_trace}};
  enum ta_extent extent = TA_FIGURES_ONLY;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == TA_OPTION_HELP) {
      puts(help);
      return 0;
    }
    outputs[option].name = optarg;
    extent = outputs[HTML].name != NULL ? TA_WITH_WHOLE_MAP : TA_WITH_TIMELINES;
  }
  char *const *const words = ta_program_words(argv);
  struct ta_program program = ta_program_find(words[0]);
  ta_outputs_prepare(outputs, OUTPUTS, program.path, words);
  struct ta_child child;
  json_t *const report = ta_measure(&program, words, extent, &child);
  ta_report_diagnose(report);
  /* The files come first: standard error may be a pipe that has closed. */
  const bool written = ta_outputs_write(outputs, OUTPUTS, report);
  ta_report_print_screen(stderr, report);
  json_decref(report);
  ta_program_free(&program);
  if (!written)
    return TA_EXIT_FAILURE;
  ta_child_imitate(child);
}
