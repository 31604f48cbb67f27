#include "command/base/failure.h"

#include "command/base/memory.h"
#include "command/base/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ta_fail(int status, const char *format, ...) {
  /* Printing the message allocates, and calls this function again if memory has run out. */
  static bool is_failing;
  char *message = NULL;
  va_list arguments;
  va_start(arguments, format);
  const bool has_memory = !is_failing && vasprintf(&message, format, arguments) >= 0;
  va_end(arguments);
  is_failing = true;
  fputs(has_memory ? "treealloc: " : "treealloc: out of memory\n", stderr);
  for (char *rest = has_memory ? message : NULL; rest != NULL;)
    ta_print_line(stderr, "", strsep(&rest, "\n"));
  exit(status);
}

void ta_warn(const char *format, ...) {
  char *message = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  ta_print_line(stderr, "treealloc: ", ta_allocated(length < 0 ? NULL : message));
  free(message);
}

int ta_status_of_exec_error(int error) {
  return error == ENOENT ? TA_EXIT_NOT_FOUND : TA_EXIT_CANNOT_RUN;
}
