/* The command's own failures: one message on standard error, and a status like env's. */
#ifndef TREEALLOC_COMMAND_BASE_FAILURE_H
#define TREEALLOC_COMMAND_BASE_FAILURE_H

#include "alloc/options/options.h"

enum { TA_EXIT_CANNOT_RUN = 126, TA_EXIT_NOT_FOUND = 127 };

/* Control characters other than newlines are escaped, so the arguments may be the user's text. */
__attribute__((format(printf, 2, 3))) _Noreturn void ta_fail(int status, const char *format, ...);

/* One such line, in which newlines are escaped too. The command goes on. */
__attribute__((format(printf, 1, 2))) void ta_warn(const char *format, ...);

/* The status for a program that could not be started because of the errno `error`. */
int ta_status_of_exec_error(int error);

#endif
