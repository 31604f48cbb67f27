/* The program that the user names: where it is, and what would run it. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PROGRAM_H
#define TREEALLOC_COMMAND_LAUNCH_PROGRAM_H

#include "command/launch/child.h"

#include <stdbool.h>

enum ta_program_kind {
  TA_BINARY, /* native code, bytecode with its own runtime, or no OCaml at all */
  TA_BYTECODE,
  TA_SCRIPT,
  TA_BARE_SCRIPT, /* text with no #! line */
};

struct ta_program {
  enum ta_program_kind kind;
  char *path;
  char *interpreter; /* for bytecode, the interpreter that its header names; else NULL */
};

/* Searches as execvp does. Returns a path from malloc, or NULL with errno set. */
char *ta_program_search(const char *name);

/* Ends the command, as env would, if the program or its interpreter cannot be run. */
struct ta_program ta_program_find(const char *name);
void ta_program_free(struct ta_program *program);

/* ta_child_run, but a bare script goes to the shell, as it does under env. */
struct ta_child ta_program_run(const struct ta_program *program, char *const *words);

/* The file that holds the program's runtime, and whether that contains `text`. */
const char *ta_program_runtime_path(const struct ta_program *program);
bool ta_program_runtime_contains(const struct ta_program *program, const char *text);

#endif
