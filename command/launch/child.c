#include "command/launch/child.h"

#include "command/base/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* The terminal sends Ctrl-C and Ctrl-\ to the whole process group, so the child has had the signal
 * already, and must not get it twice. */
static bool is_from_keyboard(const siginfo_t *info) {
  return info->si_code == SI_KERNEL && (info->si_signo == SIGINT || info->si_signo == SIGQUIT);
}

static int wait_and_forward(pid_t child, const sigset_t *signals) {
  for (;;) {
    siginfo_t info;
    int status = 0;
    const int number = sigwaitinfo(signals, &info);
    if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
      return status;
    if (number > 0 && number != SIGCHLD && !is_from_keyboard(&info) && info.si_pid != child)
      kill(child, number);
  }
}

/* Not posix_spawn: it can neither pass on an ignored SIGCHLD nor tie the child's life to ours. */
struct ta_child ta_child_run(const char *path, char *const *arguments) {
  sigset_t signals, inherited_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
    sigaddset(&signals, awaited[i]);
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  const sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);

  int error = 0, errors[2];
  const pid_t child = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot start a process: %s", strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* if we get SIGKILL, we cannot forward it */
    signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execv(path, arguments);
    error = errno;
    _exit(write(errors[1], &error, sizeof error) < 0 ? TA_EXIT_FAILURE : TA_EXIT_CANNOT_RUN);
  }
  close(errors[1]);
  const bool failed = read(errors[0], &error, sizeof error) == sizeof error;
  close(errors[0]);
  const int status = wait_and_forward(child, &signals);
  if (failed)
    ta_fail(ta_status_of_exec_error(error), "cannot run '%s': %s", path, strerror(error));
  return (struct ta_child){child, status};
}

void ta_child_imitate(struct ta_child child) {
  if (WIFEXITED(child.wait_status))
    exit(WEXITSTATUS(child.wait_status));
  const int number = WTERMSIG(child.wait_status);
  prctl(PR_SET_DUMPABLE, 0); /* our core would overwrite the program's */
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, number);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, NULL);
  raise(number);
  exit(128 + number); /* pid 1, as in a container, is not killed by its own signal */
}
