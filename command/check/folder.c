#include "command/check/folder.h"

#include "checker/protocol.h"
#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/launch/environment.h"
#include "command/launch/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int open_in(const char *folder, const char *name, int flags) {
  char *const path = ta_format("%s/%s", folder, name);
  const int file = open(path, flags | O_CREAT | O_CLOEXEC, 0600);
  const int error = errno;
  free(path);
  errno = error;
  return file;
}

/* This serves only processes that have lost their environment, so a failure does not end the run.
 */
static void publish_environment(const char *folder) {
  static const char *const names[] = {TA_CHECK_FOLDER_VARIABLE, TA_VALGRIND_VARIABLE,
                                      TA_DEBUGGER_VARIABLE, TA_OPTIONS_VARIABLE};
  const int file = open_in(folder, TA_ENVIRONMENT_FILE, O_WRONLY);
  if (file < 0)
    return;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *const text = getenv(names[i]);
    if (text != NULL)
      dprintf(file, "%s=%s%c", names[i], text, '\0');
  }
  close(file);
  /* If that number is taken, PROGRAM is to inherit it, and we get a higher one. */
  const int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory >= 0) {
    fcntl(directory, F_DUPFD_CLOEXEC, TA_FOLDER_DESCRIPTOR);
    close(directory);
  }
}

const char *ta_run_folder_create(const char *valgrind, bool gdb) {
  const char *const folder = ta_scratch_create();
  const int running = open_in(folder, TA_RUNNING_FILE, O_RDONLY);
  if (running < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot write in '%s': %s; set TMPDIR to a place with room", folder,
            strerror(errno));
  close(running);
  char *const pid = ta_format("%ld", (long)getpid());
  ta_environment_set(TA_CHECK_FOLDER_VARIABLE, folder);
  ta_environment_set(TA_VALGRIND_VARIABLE, valgrind);
  ta_environment_set(TA_DEBUGGER_VARIABLE, gdb ? pid : NULL);
  free(pid);
  ta_environment_set(TA_OPTIONS_VARIABLE, getenv("TREEALLOC_OPTIONS"));
  publish_environment(folder);
  return folder;
}

bool ta_run_folder_wait(const char *folder, bool patient) {
  enum { STEP_NS = 20000000, STEPS = 500 };
  sigset_t interrupts; /* ta_child_run has left them blocked */
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigaddset(&interrupts, SIGHUP);
  const int file = open_in(folder, TA_RUNNING_FILE, O_RDONLY);
  if (file < 0)
    return true;
  bool running = false;
  for (int step = patient ? 0 : STEPS;
       (running = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) && step < STEPS;
       step++)
    if (sigtimedwait(&interrupts, NULL, &(struct timespec){.tv_nsec = STEP_NS}) > 0)
      break;
  close(file);
  return !running;
}

int ta_run_folder_lacks_room(const char *folder, bool for_logs) {
  const int file = open_in(folder, "room", O_WRONLY);
  const int error = file < 0 || (for_logs && write(file, "", 1) != 1) ? errno : 0;
  if (file >= 0)
    close(file);
  return error;
}
