/* Commands as a report prints them, so that they can be pasted into a shell. */
#ifndef TREEALLOC_COMMAND_CHECK_REPLAY_H
#define TREEALLOC_COMMAND_CHECK_REPLAY_H

#include "command/check/request.h"

/* One line for the shell that repeats the run under --stress with this seed, from malloc. It writes
 * no file. With `builds`, it also sets the variables that steer a build. */
char *ta_replay_line(const struct ta_request *request, const char *seed, bool builds);

/* `text` as one word for the shell that a terminal shows truly, from malloc. */
char *ta_pasteable_word(const char *text);

#endif
