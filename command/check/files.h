/* The files in a run's folder, which checker/protocol.h lists. */
#ifndef TREEALLOC_COMMAND_CHECK_FILES_H
#define TREEALLOC_COMMAND_CHECK_FILES_H

#include "checker/protocol.h"
#include "command/base/contents.h"
#include "command/base/text.h"

#include <stdbool.h>

/* The names that start with `prefix`, in the order in which their processes began. Ends the command
 * if the folder cannot be read. */
struct ta_command_line ta_files_named(const char *folder, const char *prefix);
size_t ta_files_count(const char *folder, const char *prefix);

/* The end of a file's name, PID or PID.STAMP. It points into `name`. */
const char *ta_files_process(const char *name);
long ta_files_pid(const char *name);

/* ta_contents_open on a file of the folder. */
bool ta_files_open(struct ta_contents *contents, const char *folder, const char *name);

#endif
