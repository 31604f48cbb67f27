/* The command line of `treealloc check`. */
#ifndef TREEALLOC_COMMAND_CHECK_REQUEST_H
#define TREEALLOC_COMMAND_CHECK_REQUEST_H

#include "command/base/text.h"

#include <stdbool.h>

struct ta_request {
  bool help, no_valgrind, force, gdb, keep_going;
  const char *log, *json, *sarif;  /* NULL if that file is not wanted */
  struct ta_command_line patterns; /* of --suppress */
  char *inherited_options;         /* TREEALLOC_OPTIONS as the user set it, or NULL */
  char *const *words;              /* PROGRAM, its arguments, and NULL */
};

extern const char ta_request_help[];

/* Ends the command on bad usage. The options that are meant for the runtime are added to
 * TREEALLOC_OPTIONS. */
struct ta_request ta_request_parse(int argc, char **argv);
void ta_request_free(struct ta_request *request);

#endif
