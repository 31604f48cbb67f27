#include "checker/debugger.h"

#include "checker/folder.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static pid_t command; /* 0 without --gdb */

void ta_debugger_start(bool has_folder) {
  const char *const pid = has_folder ? getenv(TA_DEBUGGER_VARIABLE) : NULL;
  command = pid == NULL ? 0 : (pid_t)strtol(pid, NULL, 10);
}

static void do_nothing(int number) {
  (void)number;
}

/* The handler keeps the process alive if gdb has left meanwhile. */
static void trap(void) {
  struct sigaction before;
  sigset_t traps, mask;
  sigemptyset(&traps);
  sigaddset(&traps, SIGTRAP);
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = do_nothing}, &before);
  pthread_sigmask(SIG_UNBLOCK, &traps, &mask);
  raise(SIGTRAP);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  sigaction(SIGTRAP, &before, NULL);
}

void ta_debugger_stop(void) {
  static char stopped[PATH_MAX], attached[PATH_MAX];
  if (command == 0)
    return;
  /* Where Yama restricts ptrace, this lets the command's descendants attach. */
  prctl(PR_SET_PTRACER, (unsigned long)command);
  ta_folder_plain_path(stopped, TA_STOPPED_FILE);
  ta_folder_plain_path(attached, TA_ATTACHED_FILE);
  if (access(attached, F_OK) != 0 && mknod(stopped, S_IFREG | S_IRUSR, 0) != 0)
    return;
  while (access(attached, F_OK) != 0 && access(stopped, F_OK) == 0 && kill(command, 0) == 0)
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  unlink(stopped);
  trap();
}
