/* The command's side of a process's control file, which timer/heap/control.h describes. */
#ifndef TREEALLOC_COMMAND_HEAP_CONTROL_H
#define TREEALLOC_COMMAND_HEAP_CONTROL_H

#include "timer/heap/control.h"

/* Maps the file of the process with this prefix. Returns NULL, with errno set, if it cannot, or if
 * the file is from another version of treealloc. */
struct ta_control *ta_control_open(const char *prefix);
void ta_control_close(struct ta_control *control); /* may be NULL */

#endif
