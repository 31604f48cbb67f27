#include "command/check/request.h"

#include "alloc/options/options.h"
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/launch/environment.h"
#include "command/launch/program.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char ta_request_help[] =
    "Usage: treealloc check [OPTION]... [--] PROGRAM [ARG]...\n\n"
    "Runs PROGRAM, and reports the C stubs that break the rules of OCaml's collector. PROGRAM may\n"
    "be 'dune test' or a script: it checks every process that is linked with the output of\n"
    "'treealloc flags --check'. Compile those with -g.\n\n"
    "  --stress         force collections wherever one could happen, to expose latent faults\n"
    "  --seed N         choose the schedule of --stress; a report gives the seed that replays it\n"
    "  --no-valgrind    run much faster, and catch fewer faults\n"
    "  --keep-going     let a process go on after a finding, where that is safe\n"
    "  --suppress GLOB  ignore the faults of the functions that match; may be repeated\n"
    "  --log FILE       also write the reports to FILE\n"
    "  --json FILE      also write the findings as JSON\n"
    "  --sarif FILE     also write them as SARIF, from which GitHub marks the lines\n"
    "  --gdb            stop in gdb at each finding\n"
    "  --force          run PROGRAM itself under Valgrind, as is needed if it loads OCaml as a\n"
    "                   shared object\n"
    "  -h, --help       print this and exit\n\n"
    "The exit status is 99 if any process has a finding, 125 if none was checked, and otherwise\n"
    "PROGRAM's.";

/* Appends a setting to TREEALLOC_OPTIONS. It comes after the user's own, so that the command
 * line prevails. */
static void add_setting(const char *key, const char *text) {
  char *const setting = ta_format("%s=%s", key, text);
  ta_environment_append("TREEALLOC_OPTIONS", ",", setting);
  free(setting);
}

static const char *valid_seed(const char *text) {
  char *end = NULL;
  errno = 0;
  (void)strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end != '\0' || errno != 0)
    ta_fail(TA_EXIT_FAILURE, "--seed needs a number from 0 to %" PRIu64 ", not '%s'", UINT64_MAX,
            text);
  return text;
}

/* Whether a separator in the pattern can be part of a name of C++, and so is not a list's. */
static bool separates_nothing(const char *pattern) {
  int depth = 0;
  for (const char *next = pattern; *next != '\0'; next++) {
    depth += (strchr("(<[", *next) != NULL) - (strchr(")>]", *next) != NULL);
    if (strncmp(next, "::", 2) == 0)
      next++;
    else if (depth == 0 && strchr(",:", *next) != NULL)
      return strstr(pattern, "operator") != NULL;
  }
  return strpbrk(pattern, " \t\n") == NULL || strpbrk(pattern, "(<") != NULL ||
         strstr(pattern, "operator") != NULL;
}

static void add_pattern(struct ta_request *request, const char *pattern) {
  if (*pattern == '\0' || !separates_nothing(pattern) || pattern[strlen(pattern) - 1] == '\\')
    ta_fail(TA_EXIT_FAILURE,
            "--suppress needs one pattern for a function's name, not '%s'; repeat the option for "
            "several",
            pattern);
  char *const escaped = ta_escape(pattern, ", :\t\n", "\\");
  add_setting("suppress", escaped);
  free(escaped);
  ta_command_line_add(&request->patterns, pattern);
}

struct ta_request ta_request_parse(int argc, char **argv) {
  enum { STRESS = 1, SEED, NO_VALGRIND, KEEP_GOING, SUPPRESS, LOG, JSON, SARIF, GDB, FORCE };
  static const struct option options[] = {{"stress", no_argument, NULL, STRESS},
                                          {"seed", required_argument, NULL, SEED},
                                          {"no-valgrind", no_argument, NULL, NO_VALGRIND},
                                          {"keep-going", no_argument, NULL, KEEP_GOING},
                                          {"suppress", required_argument, NULL, SUPPRESS},
                                          {"log", required_argument, NULL, LOG},
                                          {"json", required_argument, NULL, JSON},
                                          {"sarif", required_argument, NULL, SARIF},
                                          {"gdb", no_argument, NULL, GDB},
                                          {"force", no_argument, NULL, FORCE},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  const char *const inherited = getenv("TREEALLOC_OPTIONS");
  struct ta_request request = {.inherited_options =
                                   inherited == NULL ? NULL : ta_format("%s", inherited)};
  bool has_seed = false;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == STRESS)
      add_setting("stress", "1");
    else if (option == SEED)
      add_setting("seed", valid_seed(optarg));
    else if (option == KEEP_GOING)
      add_setting("keep_going", "1");
    else if (option == SUPPRESS)
      add_pattern(&request, optarg);
    else if (option == LOG)
      request.log = optarg;
    else if (option == JSON)
      request.json = optarg;
    else if (option == SARIF)
      request.sarif = optarg;
    has_seed |= option == SEED;
    request.keep_going |= option == KEEP_GOING;
    request.no_valgrind |= option == NO_VALGRIND;
    request.gdb |= option == GDB;
    request.force |= option == FORCE;
    request.help |= option == TA_OPTION_HELP;
  }
  if (request.help)
    return request;
  request.words = ta_program_words(argv);
  /* Each process would refuse a bad setting too, but perhaps where the user cannot see it. */
  const struct ta_options settings = ta_options_read(NULL);
  if (has_seed && settings.stress == 0)
    ta_warn("warning: --seed has no effect without --stress");
  return request;
}

void ta_request_free(struct ta_request *request) {
  ta_command_line_free(&request->patterns);
  free(request->inherited_options);
  request->inherited_options = NULL;
}
