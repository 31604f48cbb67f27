/* The checked program's side of `treealloc check --gdb`. */
#ifndef TREEALLOC_CHECKER_DEBUGGER_H
#define TREEALLOC_CHECKER_DEBUGGER_H

#include <stdbool.h>

/* Call it once, before the other. `has_folder` says whether ta_folder_find found one. */
void ta_debugger_start(bool has_folder);

/* Under --gdb, waits until the command has attached gdb, and stops this thread in it. */
void ta_debugger_stop(void);

#endif
