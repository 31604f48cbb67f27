/* treealloc flags */
#include "integration/command/base/arguments.h"
#include "integration/command/base/failure.h"
#include "integration/command/base/text.h"
#include "integration/command/flags/runtimes.h"
#include "integration/command/subcommands.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: treealloc flags [--check] [--dune]\n\n"
    "Prints the flags with which ocamlopt or ocamlc links a program with treealloc.\n\n"
    "  --check     link the checking runtime, for 'treealloc check'\n"
    "  --dune      print an S-expression, for (link_flags (:include FILE))\n"
    "  -h, --help  print this and exit\n\n"
    "A path with spaces is quoted for the shell. That suits $(shell treealloc flags) in a\n"
    "Makefile; in a script, such a path needs eval \"ocamlopt $(treealloc flags) ...\".";

static void require_archive(const char *folder, const char *variant) {
  char *const archive = ta_format("%s/libasmrun%s.a", folder, variant);
  char *const checking = ta_format("%s/libasmrun_tree_check.a", folder);
  if (access(archive, F_OK) != 0 && access(checking, F_OK) == 0)
    ta_fail(TA_EXIT_FAILURE, "this build has no allocator to link: OCaml 5 has no free-list "
                             "interface\nFor the checker, use 'treealloc flags --check'.");
  free(checking);
  if (access(archive, R_OK) != 0)
    ta_fail(TA_EXIT_FAILURE,
            "cannot read %s: %s\nKeep the command in the bin/ beside its lib/, "
            "and link to it instead of copying it.",
            archive, strerror(errno));
  free(archive);
}

int ta_flags_main(int argc, char **argv) {
  enum { CHECK = 1, DUNE };
  static const struct option options[] = {{"check", no_argument, NULL, CHECK},
                                          {"dune", no_argument, NULL, DUNE},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  const char *variant = "_tree";
  bool dune = false;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == TA_OPTION_HELP) {
      puts(help);
      return 0;
    }
    if (option == CHECK)
      variant = "_tree_check";
    dune |= option == DUNE;
  }
  if (optind < argc)
    ta_fail(TA_EXIT_FAILURE, "unexpected argument '%s'; see 'treealloc flags --help'",
            argv[optind]);

  char *const folder = ta_runtimes_folder();
  require_archive(folder, variant);
  char *const word = dune ? ta_escape(folder, "\\\"%", "\\") : ta_shell_word(folder);
  printf(dune ? "(-I \"%s\" -runtime-variant %s)\n" : "-I %s -runtime-variant %s\n", word, variant);
  free(word);
  free(folder);
  return 0;
}
