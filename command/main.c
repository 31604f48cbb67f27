#include "command/base/failure.h"
#include "command/subcommands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The same as in treealloc.opam. */
static const char version[] = "0.1.0";

static const struct subcommand {
  const char *name, *summary;
  int (*main)(int argc, char **argv);
} subcommands[] = {
    {"run", "run an unmodified OCaml program on the tree allocator", ta_run_main},
    {"time", "show where the collector's time goes, and what to change", ta_time_main},
    {"tune", "rerun a program over the collector's settings, and print the best", ta_tune_main},
    {"heap", "show what keeps a program's memory, and who allocated it", ta_heap_main},
    {"check", "find the C stub that breaks the rules of OCaml's collector", ta_check_main},
    {"flags", "print the flags that link a program with treealloc", ta_flags_main},
    {"link", "stand in for the linker of ocamlopt or ocamlc, as in a dune file", ta_link_main},
};

enum { SUBCOMMANDS = sizeof subcommands / sizeof *subcommands };

static void print_help(void) {
  puts("Usage: treealloc COMMAND [OPTION]... [--] [PROGRAM [ARG]...]\n"
       "       treealloc --help | --version\n\n"
       "Commands:");
  for (size_t i = 0; i < SUBCOMMANDS; i++)
    printf("  %-7s %s\n", subcommands[i].name, subcommands[i].summary);
  puts("\nRun 'treealloc COMMAND --help' for a command's options.\n\n"
       "The exit status is PROGRAM's, or 125 if treealloc itself fails, 126 if PROGRAM cannot\n"
       "be run, and 127 if it is not found.");
}

static int dispatch(int argc, char **argv) {
  if (argc < 2)
    ta_fail(TA_EXIT_FAILURE, "no command given; run 'treealloc --help' for the commands");
  const char *const name = argv[1];
  for (size_t i = 0; i < SUBCOMMANDS; i++)
    if (strcmp(name, subcommands[i].name) == 0)
      return subcommands[i].main(argc - 1, argv + 1);
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
    print_help();
  else if (strcmp(name, "--version") == 0)
    printf("treealloc %s\n", version);
  else
    ta_fail(TA_EXIT_FAILURE, "unknown %s '%s'; run 'treealloc --help' for the commands",
            name[0] == '-' ? "option" : "command", name);
  return 0;
}

int main(int argc, char **argv) {
  const int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    ta_fail(TA_EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
  return status;
}
