#include "integration/command/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void ta_fail(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("treealloc: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(status);
}

int ta_status_of_exec_error(int error) {
  return error == ENOENT ? TA_EXIT_NOT_FOUND : TA_EXIT_CANNOT_RUN;
}
