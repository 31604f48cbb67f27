/* Reports the command's own failures on standard error. Its exit statuses are those of env(1): 125
 * for its own failure, 126 if the program cannot be run, and 127 if it is not found. */
#ifndef TREEALLOC_COMMAND_BASE_FAILURE_H
#define TREEALLOC_COMMAND_BASE_FAILURE_H

#include "alloc/options/options.h"

enum { TA_EXIT_CANNOT_RUN = 126, TA_EXIT_NOT_FOUND = 127 };

/* Prints a message and exits with `status`. Control characters other than newlines are escaped, so
 * the arguments may be the user's text. */
__attribute__((format(printf, 2, 3))) _Noreturn void ta_fail(int status, const char *format, ...);

/* Prints a message as one line, with newlines escaped too, and returns. */
__attribute__((format(printf, 1, 2))) void ta_warn(const char *format, ...);

/* The status for a program that could not be started because of the errno `error`. */
int ta_status_of_exec_error(int error);

#endif
