/* Finds a running process that was started under `treealloc heap`, through /proc. */
#ifndef TREEALLOC_COMMAND_HEAP_RUNNING_H
#define TREEALLOC_COMMAND_HEAP_RUNNING_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

struct ta_running {
  pid_t pid;
  char *prefix; /* of its files, from malloc */
};

/* The process `pid`, if it is such a one. Or else the largest among its descendants, so that the
 * pid of the command or of a script serves too. Ends the command, with advice, if there is none. */
struct ta_running ta_running_find(pid_t pid);

/* Whether the process exists and has not ended. */
bool ta_running_is_alive(pid_t pid);

/* Its command line, as a new array. */
json_t *ta_running_command(pid_t pid);

#endif
