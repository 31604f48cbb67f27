/* treealloc heap */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/heap/report.h"
#include "command/heap/request.h"
#include "command/heap/watch.h"
#include "command/subcommands.h"

#include <stdlib.h>

static const char help[] =
    "Usage: treealloc heap [OPTION]... [--] PROGRAM [ARG]...\n"
    "       treealloc heap [OPTION]... --pid PID\n\n"
    "Runs an unmodified OCaml program, native or bytecode, and reports on standard error which\n"
    "roots kept its memory and which functions had allocated it, at the moment when most was\n"
    "live. A program that is killed still gets its report.\n\n"
    "  --pid PID     report on a program that is running under 'treealloc heap', and let it go\n"
    "                on; from the second time on, also show what has grown\n"
    "  --json FILE   also write the report as JSON\n"
    "  --html FILE   also write one page with live data over time, a flame graph and the roots\n"
    "  --pprof FILE  also write a profile, which pprof opens\n"
    "  -h, --help    print this and exit\n\n"
    "A FILE of - is standard output. The exit status is PROGRAM's.";

enum { JSON, HTML, PPROF, OUTPUTS, PID = OUTPUTS };

static pid_t parse_pid(const char *text) {
  char *end = NULL;
  const long number = strtol(text, &end, 10);
  if (end == text || *end != '\0' || number <= 0 || number > INT_MAX)
    ta_fail(TA_EXIT_FAILURE, "--pid needs the number of one process, not '%s'", text);
  return (pid_t)number;
}

/* The files come first: standard error may be a pipe that has closed. */
static bool present(struct ta_output *outputs, json_t *report) {
  const bool is_written = ta_outputs_write(outputs, OUTPUTS, report);
  ta_heap_print_screen(stderr, report);
  json_decref(report);
  return is_written;
}

static int ask(pid_t pid, struct ta_output *outputs) {
  const struct ta_running process = ta_running_find(pid);
  char *const executable = ta_format("/proc/%d/exe", (int)process.pid);
  ta_outputs_prepare(outputs, OUTPUTS, executable, (char *[]){executable, NULL});
  const bool is_written = present(outputs, ta_heap_request(process));
  free(executable);
  free(process.prefix);
  return is_written ? 0 : TA_EXIT_FAILURE;
}

static int run(char *const *words, struct ta_output *outputs) {
  struct ta_program program = ta_program_find(words[0]);
  ta_outputs_prepare(outputs, OUTPUTS, program.path, words);
  struct ta_child child;
  const bool is_written = present(outputs, ta_heap_watch(&program, words, &child));
  ta_program_free(&program);
  if (is_written)
    ta_child_imitate(child);
  return TA_EXIT_FAILURE;
}

int ta_heap_main(int argc, char **argv) {
  static const struct option options[] = {
      {"json", required_argument, NULL, JSON},     {"html", required_argument, NULL, HTML},
      {"pprof", required_argument, NULL, PPROF},   {"pid", required_argument, NULL, PID},
      {"help", no_argument, NULL, TA_OPTION_HELP}, {0}};
  struct ta_output outputs[OUTPUTS] = {{.option = "--json", .print = ta_print_json},
                                       {.option = "--html", .print = ta_heap_print_html},
                                       {.option = "--pprof", .print = ta_heap_print_pprof}};
  pid_t pid = 0;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == TA_OPTION_HELP) {
      puts(help);
      return 0;
    }
    if (option == PID)
      pid = parse_pid(optarg);
    else
      outputs[option].name = optarg;
  }
  if (pid != 0 && optind < argc)
    ta_fail(TA_EXIT_FAILURE,
            "give either --pid or a program, but not both: '%s' follows the options", argv[optind]);
  return pid != 0 ? ask(pid, outputs) : run(ta_program_words(argv), outputs);
}
