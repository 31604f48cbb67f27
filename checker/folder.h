/* This process's files in the folder of `treealloc check`, which checker/protocol.h lists. */
#ifndef TREEALLOC_CHECKER_FOLDER_H
#define TREEALLOC_CHECKER_FOLDER_H

#include "checker/protocol.h"

/* Call it once, after ta_memcheck_start. `path` is NULL if `treealloc check` did not start the
 * program. */
void ta_folder_start(const char *path);

/* Opens this process's file `name`, with the flags of open. Returns -1 on failure, and if there is
 * no folder. */
int ta_folder_open(const char *name, int flags);

#endif
