/* Runs the user's program so that, from outside, the command behaves as the program would. */
#ifndef TREEALLOC_COMMAND_LAUNCH_CHILD_H
#define TREEALLOC_COMMAND_LAUNCH_CHILD_H

#include <sys/types.h>

struct ta_child {
  pid_t pid;
  int wait_status;
};

/* The wait status of a process that exits with `status`, or dies of `signal_number`. */
static inline int ta_wait_status(int status, int signal_number) {
  return status << 8 | signal_number;
}

/* Runs `path` with our streams, environment and signal settings, passes on the signals that we are
 * sent, and waits for its end. Those signals then stay blocked, so that the caller can tidy up.
 * Ends the command, as env would, if `path` cannot be run. */
struct ta_child ta_child_run(const char *path, char *const *arguments);

/* Ends the command as the child ended: exits with its status, or dies of its signal. In the second
 * case, atexit's handlers do not run. */
_Noreturn void ta_child_imitate(struct ta_child child);

#endif
