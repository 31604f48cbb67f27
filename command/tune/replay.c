#include "command/tune/replay.h"

#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_empty;
static off_t start_bytes;
static int saved = -1; /* all that the pipe has given so far */

void ta_replay_prepare(const char *folder) {
  struct stat status;
  is_empty = fstat(STDIN_FILENO, &status) != 0 || isatty(STDIN_FILENO);
  start_bytes = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (is_empty || start_bytes >= 0)
    return;
  char *const path = ta_format("%s/input", folder);
  saved = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (saved < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot create '%s': %s", path, strerror(errno));
  free(path);
}

/* Copies more of our standard input to the saved file, and returns false at its end. SIGTERM is
 * blocked between the read and the write, or the bytes that were read would be lost to later runs.
 */
static bool save_more(char *buffer, size_t capacity, const sigset_t *stop) {
  poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
  sigprocmask(SIG_BLOCK, stop, NULL);
  const ssize_t bytes = read(STDIN_FILENO, buffer, capacity);
  const bool more = bytes > 0 || (bytes < 0 && errno == EAGAIN);
  if (bytes > 0 && write(saved, buffer, (size_t)bytes) != bytes)
    _exit(EXIT_FAILURE);
  sigprocmask(SIG_UNBLOCK, stop, NULL);
  return more;
}

static _Noreturn void feed(int sink) {
  static char buffer[1 << 16];
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  signal(SIGTERM, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &stop, NULL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (off_t offset = 0;;) {
    ssize_t bytes = pread(saved, buffer, sizeof buffer, offset);
    if (bytes < 0)
      _exit(EXIT_FAILURE);
    if (bytes == 0 ? !save_more(buffer, sizeof buffer, &stop)
                   : (bytes = write(sink, buffer, (size_t)bytes)) < 0)
      _exit(EXIT_SUCCESS);
    offset += bytes;
  }
}

struct ta_replay ta_replay_open(void) {
  struct ta_replay input = {.descriptor = -1};
  int ends[2];
  if (is_empty) {
    input.descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
  } else if (saved < 0) {
    lseek(STDIN_FILENO, start_bytes, SEEK_SET);
    input.descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (pipe2(ends, O_CLOEXEC) == 0) {
    input = (struct ta_replay){.descriptor = ends[0], .feeder = fork()};
    if (input.feeder == 0)
      feed(ends[1]);
    close(ends[1]);
  }
  if (input.descriptor < 0 || input.feeder < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot replay standard input: %s", strerror(errno));
  return input;
}

void ta_replay_close(struct ta_replay input) {
  close(input.descriptor);
  if (input.feeder == 0)
    return;
  int status = 0;
  kill(input.feeder, SIGTERM);
  waitpid(input.feeder, &status, 0);
  if (WIFEXITED(status) ? WEXITSTATUS(status) != EXIT_SUCCESS : WTERMSIG(status) != SIGTERM)
    ta_fail(TA_EXIT_FAILURE, "cannot save standard input for the next run; redirect it from a "
                             "file, or set TMPDIR to a place with more room");
}
