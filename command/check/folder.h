/* The folder through which the checked processes talk to the command. */
#ifndef TREEALLOC_COMMAND_CHECK_FOLDER_H
#define TREEALLOC_COMMAND_CHECK_FOLDER_H

#include <stdbool.h>

/* Makes the folder, and tells the processes to come of it. `valgrind` is its path, or NULL if it is
 * not to be used. Returns the folder's path. */
const char *ta_run_folder_create(const char *valgrind, bool gdb);

/* Gives checked processes that have outlived PROGRAM some seconds to end, if `patient`, and until
 * we are interrupted. Returns whether all have ended. */
bool ta_run_folder_wait(const char *folder, bool patient);

/* 0, or an errno if the folder takes no more files or, with `for_logs`, no more bytes. A process
 * may then have had a finding that left no trace there. */
int ta_run_folder_lacks_room(const char *folder, bool for_logs);

#endif
