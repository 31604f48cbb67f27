/* treealloc check. The runtime of each checked process starts Valgrind and finds the faults. This
 * runs PROGRAM, and turns what those processes leave behind into reports and an exit status. */
#include "checker/valgrind_line.h"
#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/check/advice.h"
#include "command/check/document.h"
#include "command/check/folder.h"
#include "command/check/gdb.h"
#include "command/check/logs.h"
#include "command/check/replay.h"
#include "command/check/request.h"
#include "command/check/sarif.h"
#include "command/check/screen.h"
#include "command/launch/executable.h"
#include "command/launch/program.h"
#include "command/launch/scratch.h"
#include "command/report/output.h"
#include "command/subcommands.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct run {
  struct ta_request request;
  struct ta_program program;
  bool holds_checker; /* PROGRAM itself */
  bool is_ocaml;
  bool is_host; /* we put PROGRAM itself under Valgrind */
  const char *folder;
  char *outer_folder; /* of a `treealloc check` above this one, or NULL */
  struct ta_child child;
};

static bool has_checking_runtime(const struct ta_program *program) {
  /* This is the text of treealloc_check_marker. It is put together at run time, because otherwise
   * this command's own file would hold it, and pass for a checked program. */
  static const volatile char initial = 't';
  char mark[] = "?reealloc-check-runtime-1";
  mark[0] = initial;
  return access(ta_program_runtime_path(program), R_OK) == 0 &&
         ta_program_runtime_contains(program, mark);
}

static void inspect(struct run *run) {
  const struct ta_executable executable = ta_executable_inspect(run->program.path);
  run->holds_checker = has_checking_runtime(&run->program);
  run->is_ocaml = executable.has_ocaml_runtime || run->program.kind == TA_BYTECODE;
  run->is_host = run->request.force && !run->request.no_valgrind && !run->is_ocaml;
  if (!run->request.no_valgrind && run->holds_checker && executable.has_ocaml_runtime &&
      !executable.is_dynamic)
    ta_fail(TA_EXIT_FAILURE,
            "'%s' is linked statically, so Valgrind would see errors in libc\n"
            "Link it dynamically, or add --no-valgrind.",
            run->request.words[0]);
}

/* A tool's path, from malloc. It is absolute, because processes may change their directory. */
static char *find_tool(const char *name, const char *alternative) {
  char *const path = ta_program_search(name);
  if (path == NULL)
    ta_fail(TA_EXIT_FAILURE,
            "cannot find %s on PATH\nInstall it (on Debian: apt install %s), or %s.", name, name,
            alternative);
  if (*path == '/')
    return path;
  char *const absolute = ta_allocated(realpath(path, NULL));
  free(path);
  return absolute;
}

static struct ta_child run_host(const struct run *run, const char *valgrind) {
  struct ta_valgrind_line flags;
  ta_valgrind_line_make(&flags, valgrind, run->folder, run->request.gdb);
  struct ta_command_line line = {0};
  ta_command_line_add_all(&line, (char *const *)flags.words);
  ta_command_line_add_all(&line, run->request.words);
  const struct ta_child child = ta_child_run(valgrind, line.words);
  ta_command_line_free(&line);
  return child;
}

/* Returns whether every checked process has ended. */
static bool run_program(struct run *run) {
  const struct ta_request *const request = &run->request;
  char *const valgrind =
      request->no_valgrind ? NULL
                           : find_tool("valgrind", "add --no-valgrind, which catches fewer faults");
  char *const gdb = request->gdb ? find_tool("gdb", "leave out --gdb") : NULL;
  const char *const outer = getenv(TA_CHECK_FOLDER_VARIABLE);
  run->outer_folder = outer == NULL ? NULL : ta_format("%s", outer);
  run->folder = ta_run_folder_create(valgrind, request->gdb);
  if (gdb != NULL)
    ta_gdb_start_watching(gdb, run->folder);
  run->child = run->is_host && valgrind != NULL ? run_host(run, valgrind)
                                                : ta_program_run(&run->program, request->words);
  const bool ended = ta_run_folder_wait(run->folder, WIFEXITED(run->child.wait_status));
  if (gdb != NULL)
    ta_gdb_stop_watching();
  free(gdb);
  free(valgrind);
  return ended;
}

static void add_replays(const struct run *run, json_t *findings) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *const finding = json_array_get(findings, i);
    const char *const seed = ta_string(finding, "seed");
    if (*seed != '\0')
      json_object_set_new(
          finding, "replay",
          ta_json_take_text(ta_replay_line(&run->request, seed, !run->holds_checker)));
  }
}

/* Why the run proves nothing even if it has no finding, from malloc; or NULL. */
static char *shortfall(const struct run *run, const json_t *document) {
  const int error = ta_run_folder_lacks_room(run->folder, !run->request.no_valgrind);
  if (error != 0)
    return ta_format("findings may have been lost, because '%s' cannot be written to: %s\n"
                     "Set TMPDIR to a place with room, and run again.",
                     run->folder, strerror(error));
  if (json_integer_value(json_object_get(document, "programs")) != 0)
    return NULL;
  if (ta_logs_are_missing(run->folder))
    return ta_format(
        "Valgrind itself failed to start, and said why on the program's standard error; "
        "--no-valgrind checks without it");
  const int status = run->child.wait_status;
  char *const help = ta_advice_for(&run->program, run->request.words[0], run->holds_checker);
  char *const text =
      status == 0 ? ta_format("nothing was checked\n%s", help)
                  : ta_format("nothing was checked, and '%s' ended with %s %d\n%s",
                              run->request.words[0], WIFEXITED(status) ? "status" : "signal",
                              WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), help);
  free(help);
  return text;
}

static json_t *document_of(const struct run *run, bool all_ended) {
  json_t *const document = ta_document_gather(run->folder);
  ta_logs_add_errors(document, run->folder, run->is_host);
  add_replays(run, json_object_get(document, "findings"));
  if (!all_ended)
    ta_document_warn(document,
                     "a checked process is still running, and will print any later finding "
                     "on its own standard error");
  if (json_integer_value(json_object_get(document, "programs")) != 0 &&
      ta_logs_are_missing(run->folder))
    ta_document_warn(document,
                     "a program was not checked, because it ended before Valgrind had started it");
  json_object_set_new(document, "command", ta_json_command(run->request.words));
  return document;
}

static bool was_interrupted(struct ta_child child) {
  const int number = WIFSIGNALED(child.wait_status) ? WTERMSIG(child.wait_status) : 0;
  return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGKILL;
}

int ta_check_main(int argc, char **argv) {
  struct run run = {.request = ta_request_parse(argc, argv)};
  if (run.request.help) {
    puts(ta_request_help);
    ta_request_free(&run.request);
    return 0;
  }
  run.program = ta_program_find(run.request.words[0]);
  inspect(&run);
  struct ta_output outputs[] = {
      {.option = "--log", .print = ta_screen_print_findings, .name = run.request.log},
      {.option = "--json", .print = ta_print_json, .name = run.request.json},
      {.option = "--sarif", .print = ta_sarif_print, .name = run.request.sarif}};
  const size_t output_count = sizeof outputs / sizeof *outputs;
  ta_outputs_prepare(outputs, output_count, run.program.path, run.request.words);

  json_t *const document = document_of(&run, run_program(&run));
  signal(SIGPIPE, SIG_IGN); /* a reader such as `head` must not cost the status or the files */
  const bool found = json_array_size(json_object_get(document, "findings")) != 0;
  const bool valgrind_failed = ta_logs_show_failure(run.folder);
  char *const problem = valgrind_failed ? NULL : shortfall(&run, document);
  json_object_set_new(
      document, "complete",
      json_boolean(!valgrind_failed && problem == NULL && !was_interrupted(run.child)));
  if (problem != NULL && found)
    ta_document_warn(document, "the check was not complete, so there may be more findings");
  if (run.outer_folder != NULL)
    ta_document_hand_up(document, run.outer_folder);
  const bool written = ta_outputs_write(outputs, output_count, document);
  ta_screen_print_findings(stderr, document);
  if (problem != NULL && !found)
    ta_fail(TA_EXIT_FAILURE, "%s", problem);
  free(problem);
  json_decref(document);
  free(run.outer_folder);
  ta_program_free(&run.program);
  ta_request_free(&run.request);
  if (found || valgrind_failed || !written)
    return found ? TA_EXIT_FINDING : TA_EXIT_FAILURE;
  ta_scratch_remove();
  ta_child_imitate(run.child);
}
