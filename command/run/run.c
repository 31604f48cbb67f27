/* treealloc run. The preloaded module does the work; this starts the program, and says why if the
 * module found nothing to attach to. */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/launch/child.h"
#include "command/launch/preload.h"
#include "command/launch/scratch.h"
#include "command/subcommands.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: treealloc run [OPTION]... [--] PROGRAM [ARG]...\n\n"
    "Runs an unmodified OCaml program, native or bytecode, on the tree allocator, and with it\n"
    "every OCaml process that it starts. On OCaml 5 the whole major heap is replaced. On OCaml 4\n"
    "only the free list is, so linking with the output of 'treealloc flags' gains more. A program\n"
    "that cannot be attached to runs as usual, and one line says why.\n\n"
    "  -h, --help  print this and exit\n\n"
    "With TREEALLOC_OPTIONS=stats=1, each process prints a summary as it exits.\n"
    "The exit status is PROGRAM's.";

int ta_run_main(int argc, char **argv) {
  static const struct option options[] = {{"help", no_argument, NULL, TA_OPTION_HELP}, {0}};
  if (ta_next_option(argc, argv, options) == TA_OPTION_HELP) {
    puts(help);
    return 0;
  }
  char *const *const words = ta_program_words(argv);
  struct ta_program program = ta_program_find(words[0]);
  const char *const folder = ta_scratch_create();
  ta_preload_request(TA_MODULE_TREE, folder);
  const struct ta_child child = ta_program_run(&program, words);
  char *const obstacle = ta_preload_obstacle(folder, &program);
  ta_scratch_remove();
  if (obstacle != NULL)
    ta_warn("%s", obstacle);
  free(obstacle);
  ta_program_free(&program);
  ta_child_imitate(child);
}
