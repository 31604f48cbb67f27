/* The command's side of preloading: has a module loaded into the user's program, and finds out
 * afterwards whether that worked. protocol.h says how the two sides talk. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PRELOAD_H
#define TREEALLOC_COMMAND_LAUNCH_PRELOAD_H

#include "command/launch/program.h"
#include "command/launch/protocol.h"

/* Sets our environment so that every OCaml process started from now on loads `module`, and answers
 * in `folder`, a new one from ta_scratch_create. May be called again with another folder. */
void ta_preload_request(enum ta_module module, const char *folder);

/* Makes an empty file called `name` in such a folder. Returns false, with errno set, if it cannot.
 */
bool ta_preload_leave_note(const char *folder, const char *name);

/* After the run: why nothing was attached to, or else why some OCaml process was left out. One
 * printable line from malloc, with no prefix or newline; NULL if there is nothing to say. */
char *ta_preload_obstacle(const char *folder, const struct ta_program *program);

#endif
