#include "command/tune/trial.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/launch/environment.h"
#include "command/launch/preload.h"
#include "command/launch/scratch.h"
#include "command/time/measure.h"
#include "command/tune/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_LINES = 20, SHOWN_BYTES = 4000 };
static const double grace_s = 2;

static const char *folder;
static char *report_path, *messages_path;
static sigset_t awaited, inherited_mask;

void ta_trial_prepare(void) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  signal(SIGCHLD, SIG_DFL);
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
    struct sigaction action;
    if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&awaited, endings[i]);
  }
  sigprocmask(SIG_BLOCK, &awaited, &inherited_mask);
  folder = ta_scratch_create();
  /* The report comes back through memory, so that it can still say that the folder is full. */
  const int report = memfd_create("report.json", MFD_CLOEXEC);
  const int kept = fcntl(report, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (report < 0 || kept < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot make a file in memory: %s", strerror(errno));
  close(report);
  report_path = ta_format("/proc/self/fd/%d", kept);
  messages_path = ta_format("%s/messages", folder);
  ta_replay_prepare(folder);
}

static void redirect(int stream, const char *path) {
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
  if (file < 0 || dup2(file, stream) < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot write '%s': %s", path, strerror(errno));
  if (file != stream)
    close(file);
}

/* Runs in a forked process: measures the program, saves the report, and ends as the program did. It
 * makes a scratch folder of its own for the timer. */
static _Noreturn void measure(const struct ta_trial *trial, int input) {
  ta_scratch_disown();
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
  dup2(input, STDIN_FILENO);
  fcntl(STDIN_FILENO, F_SETFD, 0);
  redirect(STDOUT_FILENO, "/dev/null");
  redirect(STDERR_FILENO, messages_path);
  if (trial->parameters != NULL)
    ta_environment_set("OCAMLRUNPARAM", trial->parameters);
  if (trial->on_tree)
    ta_preload_request(TA_MODULE_TREE, folder);
  else
    ta_environment_set(ta_module_variable(TA_MODULE_TREE), NULL);
  struct ta_child child;
  const json_t *const report = ta_measure(trial->program, trial->words, TA_FIGURES_ONLY, &child);
  if (json_dump_file(report, report_path, JSON_COMPACT) != 0)
    ta_fail(TA_EXIT_FAILURE, "cannot write '%s': %s", report_path, strerror(errno));
  ta_scratch_remove();
  ta_child_imitate(child);
}

/* Returns SIGCHLD once the process has ended, or else an ending signal, or 0 at the time limit. */
static int await(pid_t process, double limit_s) {
  const struct timespec limit = {.tv_sec = (time_t)fmin(limit_s, INT32_MAX),
                                 .tv_nsec = isfinite(limit_s) ? (long)(fmod(limit_s, 1) * 1e9) : 0};
  for (;;) {
    /* WNOWAIT leaves the process a zombie, so that its pid, which is also its group's, cannot be
     * reused before we signal the group. */
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
      return SIGCHLD;
    const int number = sigtimedwait(&awaited, NULL, &limit);
    if (number < 0 && errno == EAGAIN)
      return 0;
    if (number > 0 && number != SIGCHLD)
      return number;
  }
}

/* Sends the signal to the run's whole group, and SIGKILL after `grace_s`. Returns any signal that
 * asked us to end meanwhile, or 0. */
static int stop(pid_t process, int number) {
  if (kill(-process, number) != 0)
    kill(process, number); /* it has no session yet */
  const int next = await(process, grace_s);
  kill(-process, SIGKILL);
  return next == SIGCHLD ? 0 : next;
}

struct ta_outcome ta_trial_run(const struct ta_trial *trial) {
  (void)!truncate(report_path, 0);
  const struct ta_replay input = ta_replay_open();
  fflush(NULL);
  const pid_t process = fork();
  if (process < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot start a process: %s", strerror(errno));
  if (process == 0)
    measure(trial, input.descriptor);

  struct ta_outcome outcome = {.kind = TA_FAILED};
  int event = await(process, trial->limit_s);
  if (event == 0)
    event = stop(process, SIGTERM);
  else if (event != SIGCHLD)
    stop(process, event);
  waitpid(process, &outcome.wait_status, 0);
  ta_replay_close(input);
  if (event == 0)
    outcome.kind = TA_TIMED_OUT;
  else if (event != SIGCHLD)
    outcome = (struct ta_outcome){.kind = TA_INTERRUPTED, .wait_status = ta_wait_status(0, event)};
  else if (outcome.wait_status == 0)
    outcome = (struct ta_outcome){.kind = TA_SUCCEEDED,
                                  .report = json_load_file(report_path, JSON_ALLOW_NUL, NULL)};
  return outcome;
}

void ta_trial_show_messages(void) {
  struct ta_contents file;
  ta_contents_open(&file, messages_path);
  size_t start = file.bytes;
  for (size_t lines = 0; start > 0 && file.bytes - start < SHOWN_BYTES; start--)
    if (file.start[start - 1] == '\n' && lines++ == SHOWN_LINES)
      break;
  if (start < file.bytes) {
    fwrite(file.start + start, 1, file.bytes - start, stderr);
    if (file.start[file.bytes - 1] != '\n')
      fputc('\n', stderr);
  }
  ta_contents_close(&file);
}
