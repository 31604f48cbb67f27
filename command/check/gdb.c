#include "command/check/gdb.h"

#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/check/files.h"
#include "command/check/finding.h"
#include "command/check/screen.h"
#include "command/launch/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* What Valgrind logs as it starts to wait for gdb, and as it goes on. */
#define WAITING "(action on error) vgdb me"
#define GOING_ON "Continuing ..."

static pid_t watcher;
static int lifeline; /* the watcher ends when this is closed */

static void run_and_wait(struct ta_command_line *line) {
  pid_t child = 0;
  const int error = posix_spawnp(&child, line->words[0], NULL, NULL, line->words, environ);
  if (error != 0)
    ta_warn("cannot run %s: %s", line->words[0], strerror(error));
  while (error == 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
    continue;
  ta_command_line_free(line);
}

/* Takes `command`, which is from malloc. */
static void add_command(struct ta_command_line *line, char *command) {
  ta_command_line_add(line, "-ex");
  ta_command_line_add(line, command);
  free(command);
}

/* The log of a process that runs under Valgrind, from malloc, or NULL. */
static char *log_of(const char *folder, long pid) {
  char *const prefix = ta_format(TA_LOG_FILE ".%ld.", pid);
  struct ta_command_line names = ta_files_named(folder, prefix);
  char *const name = names.count == 0 ? NULL : ta_format("%s", names.words[names.count - 1]);
  ta_command_line_free(&names);
  free(prefix);
  return name;
}

/* Under Valgrind, the executable is the word after -- among its arguments. */
static char *executable_of(long pid, bool under_valgrind) {
  char *const path = ta_format(under_valgrind ? "/proc/%ld/cmdline" : "/proc/%ld/exe", pid);
  if (!under_valgrind)
    return path;
  FILE *const words = fopen(path, "re");
  char *word = NULL;
  size_t bytes = 0;
  bool follows = false;
  while (words != NULL && getdelim(&word, &bytes, '\0', words) > 0 && !follows)
    follows = strcmp(word, "--") == 0;
  if (words != NULL)
    fclose(words);
  free(path);
  return word;
}

/* Whether the faulty function was still running when the finding was noticed. */
static bool is_on_stack(const json_t *finding) {
  const json_t *const stacks = json_object_get(finding, "stacks");
  for (size_t i = 0; i < json_array_size(stacks); i++) {
    const json_t *const stack = json_array_get(stacks, i);
    const json_t *const frames = json_object_get(stack, "frames");
    for (size_t j = 0; j < json_array_size(frames); j++)
      if (strcmp(ta_string(stack, "heading"), "noticed at") == 0 &&
          json_equal(json_object_get(json_array_get(frames, j), "function"),
                     json_object_get(finding, "function")))
        return true;
  }
  return false;
}

/* Without a `finding`, Valgrind holds the process at the faulty instruction. With one, the process
 * waits for the file `attached`, and has to go on from there to its trap, deep in the checker. */
static void debug(const char *gdb, const char *folder, long pid, const json_t *finding) {
  const bool at_error = finding == NULL;
  char *const log = log_of(folder, pid);
  const bool under_valgrind = at_error || log != NULL;
  char *const executable = executable_of(pid, under_valgrind);
  struct ta_command_line line = {0};
  ta_command_line_add(&line, gdb);
  ta_command_line_add_all(&line, (char *[]){"-q", "-iex", "set print symbol-loading off", NULL});
  add_command(
      &line,
      under_valgrind
          ? ta_format("target remote | vgdb --pid=%ld --vgdb-prefix=\"$" TA_CHECK_FOLDER_VARIABLE
                      "/" TA_VGDB_FILE "\"",
                      pid)
          : ta_format("attach %ld", pid));
  add_command(
      &line,
      ta_format("shell touch \"$" TA_CHECK_FOLDER_VARIABLE "/" TA_ATTACHED_FILE ".%ld\"", pid));
  if (!at_error)
    add_command(&line, ta_format("continue"));
  add_command(&line, ta_format("backtrace -frame-arguments presence 30"));
  /* gdb spells the types in a name of C++ in its own way, so a line is surer than a name. */
  const char *const key = json_is_integer(json_object_get(finding, "line")) ? "place" : "function";
  if (is_on_stack(finding))
    add_command(&line, ta_format("frame function %s", ta_string(finding, key)));
  if (executable != NULL)
    ta_command_line_add(&line, executable);
  run_and_wait(&line);
  static const char *const names[] = {TA_STOPPED_FILE, TA_ATTACHED_FILE};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    char *const path = ta_format("%s/%s.%ld", folder, names[i], pid);
    unlink(path);
    free(path);
  }
  free(executable);
  free(log);
}

static void serve_stopped(const char *gdb, const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_STOPPED_FILE ".");
  for (size_t i = 0; i < names.count; i++) {
    const long pid = ta_files_pid(names.words[i]);
    json_t *const finding = ta_finding_latest_of(folder, pid);
    ta_warn("process %ld has stopped at this finding; gdb follows", pid);
    ta_screen_print_finding(stderr, finding);
    debug(gdb, folder, pid, finding);
    json_decref(finding);
  }
  ta_command_line_free(&names);
}

static const char *last_in(const struct ta_contents *log, const char *text) {
  const char *last = NULL;
  for (const char *found = ta_contents_find(log, 0, text); found != NULL;
       found = ta_contents_find(log, (size_t)(found - log->start) + 1, text))
    last = found;
  return last;
}

/* Whether this wait of Valgrind's is new to us. One that gdb has ended by `kill` stays in the log.
 */
static bool claim(const char *folder, const char *name, ptrdiff_t offset) {
  char *const path = ta_format("%s/served-%td-%s", folder, offset, name);
  const bool is_new = mknod(path, S_IFREG | S_IRUSR, 0) == 0;
  free(path);
  return is_new;
}

static void show_error(const struct ta_contents *log, long pid) {
  const char *const start = last_in(log, TA_ERROR_BEGIN), *const end = last_in(log, TA_ERROR_END);
  ta_warn("process %ld has stopped at this error of Valgrind's; gdb follows", pid);
  if (start == NULL || end < start)
    return;
  char *const text = ta_format("%.*s", (int)(end - start), start);
  char *rest = text;
  strsep(&rest, "\n");
  for (const char *line; (line = strsep(&rest, "\n")) != NULL && rest != NULL;)
    ta_print_line(stderr, "  ", line);
  free(text);
}

static void serve_valgrind(const char *gdb, const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_LOG_FILE ".");
  for (size_t i = 0; i < names.count; i++) {
    const long pid = ta_files_pid(names.words[i]);
    struct ta_contents log;
    ta_files_open(&log, folder, names.words[i]);
    const char *const wait = last_in(&log, WAITING);
    if (wait != NULL && ta_contents_find(&log, (size_t)(wait - log.start), GOING_ON) == NULL &&
        claim(folder, names.words[i], wait - log.start) && kill((pid_t)pid, 0) == 0) {
      show_error(&log, pid);
      debug(gdb, folder, pid, NULL);
    }
    ta_contents_close(&log);
  }
  ta_command_line_free(&names);
}

static void do_nothing(int number) {
  (void)number;
}

void ta_gdb_start_watching(const char *gdb, const char *folder) {
  enum { STEP_MS = 50 };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || (watcher = fork()) < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot start a process: %s", strerror(errno));
  close(ends[watcher == 0 ? 1 : 0]);
  lifeline = ends[1];
  if (watcher != 0)
    return;
  ta_scratch_disown();
  signal(SIGINT, do_nothing); /* Ctrl-C is for gdb, which would inherit SIG_IGN */
  signal(SIGCHLD, SIG_DFL);
  while (poll(&(struct pollfd){.fd = ends[0]}, 1, STEP_MS) <= 0) {
    serve_stopped(gdb, folder);
    serve_valgrind(gdb, folder);
  }
  _exit(0);
}

void ta_gdb_stop_watching(void) {
  close(lifeline);
  while (waitpid(watcher, NULL, 0) < 0 && errno == EINTR)
    continue;
}
