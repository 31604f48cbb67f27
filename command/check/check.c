/* treealloc check. The program's own runtime finds and reports the faults; this starts it, under
 * Valgrind unless told otherwise, and turns what it leaves behind into an exit status. */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/base/home.h"
#include "command/base/text.h"
#include "command/check/verdict.h"
#include "command/launch/environment.h"
#include "command/launch/executable.h"
#include "command/launch/program.h"
#include "command/launch/scratch.h"
#include "command/subcommands.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: treealloc check [OPTION]... [--] PROGRAM [ARG]...\n\n"
    "Runs PROGRAM, and reports the first C stub that breaks the rules of OCaml's collector.\n"
    "Link PROGRAM with the output of 'treealloc flags --check', and compile it with -g.\n\n"
    "  --stress         force collections wherever one could happen, to expose latent faults\n"
    "  --seed N         choose the schedule of --stress; a report gives the seed that replays it\n"
    "  --no-valgrind    run much faster, and catch fewer faults\n"
    "  --suppress GLOB  ignore the faults of the functions that match; may be repeated\n"
    "  --force          run PROGRAM even if it does not hold the checking runtime itself, as\n"
    "                   when it loads OCaml as a shared object\n"
    "  -h, --help       print this and exit\n\n"
    "The exit status is 99 if there is a finding, in a forked child too, and otherwise PROGRAM's.";

static const char *const valgrind_flags[] = {
    "-q",
    "--leak-check=no",
    "--error-limit=no",
    "--num-callers=24",
    /* These two make Valgrind start faster. Our reports get inlined functions from addr2line. */
    "--read-inline-info=no",
    "--vgdb=no",
    /* Valgrind runs one thread at a time. Without this, a domain that spins while it waits for the
     * others would keep them from running. */
    "--fair-sched=yes",
    /* The runtime's handler for SIGSEGV needs every register as it was at the access. */
    "--px-default=allregs-at-mem-access",
    ("--error-markers=" TA_ERROR_BEGIN "," TA_ERROR_END),
};

struct request {
  bool help, no_valgrind, force;
  char *const *words; /* PROGRAM, its arguments, and NULL */
};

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

static const char *valid_glob(const char *text) {
  if (*text == '\0' || strpbrk(text, ",: \t\n") != NULL)
    ta_fail(TA_EXIT_FAILURE,
            "--suppress needs one pattern, with no comma, colon or space, not '%s'; repeat the "
            "option for several",
            text);
  return text;
}

/* The options that are meant for the runtime go straight to the environment. */
static struct request parse(int argc, char **argv) {
  enum { STRESS = 1, SEED, NO_VALGRIND, SUPPRESS, FORCE };
  static const struct option options[] = {{"stress", no_argument, NULL, STRESS},
                                          {"seed", required_argument, NULL, SEED},
                                          {"no-valgrind", no_argument, NULL, NO_VALGRIND},
                                          {"suppress", required_argument, NULL, SUPPRESS},
                                          {"force", no_argument, NULL, FORCE},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  struct request request = {0};
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == STRESS)
      add_setting("stress", "1");
    else if (option == SEED)
      add_setting("seed", valid_seed(optarg));
    else if (option == SUPPRESS)
      add_setting("suppress", valid_glob(optarg));
    request.no_valgrind |= option == NO_VALGRIND;
    request.force |= option == FORCE;
    request.help |= option == TA_OPTION_HELP;
  }
  request.words = request.help ? NULL : ta_program_words(argv);
  return request;
}

static bool has_checking_runtime(const struct ta_program *program) {
  /* This is the text of treealloc_check_marker. It is put together at run time, because otherwise
   * this command's own file would hold it, and pass for a checked program. */
  static const volatile char initial = 't';
  char mark[] = "?reealloc-check-runtime-1";
  mark[0] = initial;
  return ta_program_runtime_contains(program, mark);
}

static _Noreturn void refuse(const struct ta_program *program, const char *name) {
  if (program->kind == TA_SCRIPT || program->kind == TA_BARE_SCRIPT)
    ta_fail(TA_EXIT_FAILURE,
            "'%s' is a script, not a program linked with _tree_check\n"
            "Put 'treealloc check' in the script, before the OCaml program. Or add --force\n"
            "--no-valgrind, to check each such program that the script starts.",
            name);
  const char *const alternative =
      program->kind == TA_BYTECODE
          ? ta_format("Or, as it is bytecode, run: treealloc check -- %s %s",
                      ta_shell_word(ta_home_path("bin/ocamlrun_tree_check")),
                      ta_shell_word(program->path))
          : "If it loads a shared object that was linked so, add --force.";
  ta_fail(TA_EXIT_FAILURE,
          "'%s' was not linked with _tree_check\n"
          "Link it again with the flags that 'treealloc flags --check' prints.\n%s",
          name, alternative);
}

static void add_valgrind(struct ta_command_line *line, const char *folder) {
  char *const valgrind = ta_program_search("valgrind");
  if (valgrind == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot find valgrind on PATH\nInstall it (on Debian: apt install "
                             "valgrind), or add --no-valgrind, which catches fewer faults.");
  ta_command_line_add(line, valgrind);
  for (size_t i = 0; i < sizeof valgrind_flags / sizeof *valgrind_flags; i++)
    ta_command_line_add(line, valgrind_flags[i]);
  char *const literal = ta_escape(folder, "%", "%");
  char *const log_flag = ta_format("--log-file=%s/" TA_LOG_FILE ".%%p", literal);
  ta_command_line_add(line, log_flag);
  ta_command_line_add(line, "--");
  free(log_flag);
  free(literal);
  free(valgrind);
}

static struct ta_child run(const struct request *request, const struct ta_program *program,
                           const char *folder) {
  const bool interpreted = program->interpreter != NULL;
  if (request->no_valgrind && !interpreted)
    return ta_program_run(program, request->words);
  struct ta_command_line line = {0};
  if (!request->no_valgrind)
    add_valgrind(&line, folder);
  /* We start a bytecode file's interpreter ourselves. Its header may do so through the shell's
   * exec, which Valgrind would not follow. */
  if (interpreted)
    ta_command_line_add(&line, program->interpreter);
  ta_command_line_add(&line, interpreted ? program->path : request->words[0]);
  ta_command_line_add_all(&line, request->words + 1);
  const struct ta_child child = ta_child_run(line.words[0], line.words);
  ta_command_line_free(&line);
  return child;
}

int ta_check_main(int argc, char **argv) {
  const struct request request = parse(argc, argv);
  if (request.help) {
    puts(help);
    return 0;
  }
  struct ta_program program = ta_program_find(request.words[0]);
  if (!request.force && !has_checking_runtime(&program))
    refuse(&program, request.words[0]);
  const struct ta_executable executable = ta_executable_inspect(program.path);
  if (!request.no_valgrind && executable.has_ocaml_runtime && !executable.is_dynamic)
    ta_fail(TA_EXIT_FAILURE,
            "'%s' is linked statically, so Valgrind would see errors in libc\n"
            "Link it dynamically, or add --no-valgrind.",
            request.words[0]);

  const char *const folder = ta_scratch_create();
  ta_environment_set(TA_CHECK_FOLDER_VARIABLE, folder);
  const struct ta_child child = run(&request, &program, folder);
  ta_program_free(&program);
  if (request.force && !request.no_valgrind && ta_verdict_lacked_valgrind(folder))
    fprintf(stderr,
            "treealloc: warning: Valgrind was not used for the programs that '%s' started, so "
            "fewer faults are caught\n",
            request.words[0]);
  if (ta_verdict_has_finding(folder))
    return TA_EXIT_FINDING;
  if (!request.no_valgrind && ta_verdict_valgrind_failed(folder, child))
    return TA_EXIT_FAILURE;
  ta_verdict_require_room(folder, !request.no_valgrind);
  ta_scratch_remove();
  ta_child_imitate(child);
}
