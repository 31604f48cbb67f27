/* This process's files in the folder of `treealloc check`, which checker/protocol.h lists. */
#ifndef TREEALLOC_CHECKER_FOLDER_H
#define TREEALLOC_CHECKER_FOLDER_H

#include "checker/protocol.h"

#include <limits.h>
#include <stdbool.h>

/* Looks for the folder, and returns its path, or NULL if no `treealloc check` is above this
 * process. If the command's variables have been cleared or replaced on the way, it sets them again.
 * Call it once, before the others. */
const char *ta_folder_find(void);

/* Takes the lock that tells the command that this process runs. Returns the descriptor that holds
 * it, which stays open across exec, or -1. */
int ta_folder_lock(void);

/* Records that a program has started with the checker. `lock` is from ta_folder_lock, and is
 * closed; the lock lasts until the process and its forked children have ended or called exec. Call
 * it once, after ta_memcheck_start. */
void ta_folder_start(int lock);

/* Opens this process's file `name`, with the flags of open. Returns -1 on failure, and if there is
 * no folder. */
int ta_folder_open(const char *name, int flags);

/* Makes this process's file `name`, empty, unless it exists or there is no folder. It needs no
 * descriptor. */
void ta_folder_mark(const char *name);

/* The path of the file NAME.PID, which has no stamp. There must be a folder. */
void ta_folder_plain_path(char path[PATH_MAX], const char *name);

/* Gives a warning of one line to the command, or else prints it. It leaves errno as it was. */
__attribute__((format(printf, 1, 2))) void ta_folder_warn(const char *format, ...);

#endif
