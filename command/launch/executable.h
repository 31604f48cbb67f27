/* Inspects an executable, to explain why nothing could be preloaded into it. */
#ifndef TREEALLOC_COMMAND_LAUNCH_EXECUTABLE_H
#define TREEALLOC_COMMAND_LAUNCH_EXECUTABLE_H

#include <stdbool.h>

struct ta_executable {
  bool is_privileged; /* running it changes our user, group or capabilities */
  bool is_readable;
  bool has_ocaml_runtime;
  bool is_dynamic;
  bool exports_runtime;
};

struct ta_executable ta_executable_inspect(const char *path);

#endif
