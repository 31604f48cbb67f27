/* treealloc flags: prints the compiler flags that select our runtime, quoted for their reader. */
#include "command/base/arguments.h"
#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/flags/runtimes.h"
#include "command/subcommands.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: treealloc flags [--check] [--dune | --ocamlparam]\n\n"
    "Prints the flags with which ocamlopt or ocamlc links a program with treealloc.\n\n"
    "  --check       link the checking runtime, for 'treealloc check'\n"
    "  --dune        print an S-expression, for dune's link_flags\n"
    "  --ocamlparam  print a value of OCAMLPARAM, which links every program of a build\n"
    "  -h, --help    print this and exit\n\n"
    "A path with spaces is quoted for the shell. That suits $(shell treealloc flags) in a\n"
    "Makefile; in a script, such a path needs eval \"ocamlopt $(treealloc flags) ...\".";

static void print_for_shell(const char *folder, const char *variant) {
  char *const word = ta_shell_word(folder);
  printf("-I %s -runtime-variant %s\n", word, variant);
  free(word);
}

/* In a dune string, %{ starts a variable and must be escaped. Escaping any other percent sign is an
 * error. */
static void print_for_dune(const char *folder, const char *variant) {
  fputs("(-I \"", stdout);
  for (const char *at = folder; *at != '\0'; at++) {
    if (*at == '\\' || *at == '"' || (at[0] == '%' && at[1] == '{'))
      putchar('\\');
    putchar(*at);
  }
  printf("\" -runtime-variant %s)\n", variant);
}

/* OCAMLPARAM has no quoting, but its first character may name another separator than the comma.
 * The _ stands for the compiler's command line. It comes last, so that a -runtime-variant there
 * overrides ours. */
static void print_for_ocamlparam(const char *folder, const char *variant) {
  const char *separator = ",|;: ";
  while (*separator != '\0' && strchr(folder, *separator) != NULL)
    separator++;
  if (*separator == '\0')
    ta_fail(TA_EXIT_FAILURE,
            "OCAMLPARAM cannot name '%s', which holds every separator; install treealloc elsewhere",
            folder);
  if (*separator != ',')
    putchar(*separator);
  printf("runtime-variant=%s%cI=%s%c_\n", variant, *separator, folder, *separator);
}

int ta_flags_main(int argc, char **argv) {
  enum { CHECK = 1, DUNE, OCAMLPARAM };
  static const struct option options[] = {{"check", no_argument, NULL, CHECK},
                                          {"dune", no_argument, NULL, DUNE},
                                          {"ocamlparam", no_argument, NULL, OCAMLPARAM},
                                          {"help", no_argument, NULL, TA_OPTION_HELP},
                                          {0}};
  bool check = false;
  bool dune = false;
  bool ocamlparam = false;
  for (int option; (option = ta_next_option(argc, argv, options)) != -1;) {
    if (option == TA_OPTION_HELP) {
      puts(help);
      return 0;
    }
    check |= option == CHECK;
    dune |= option == DUNE;
    ocamlparam |= option == OCAMLPARAM;
  }
  if (optind < argc)
    ta_fail(TA_EXIT_FAILURE, "unexpected argument '%s'; see 'treealloc flags --help'",
            argv[optind]);
  if (dune && ocamlparam)
    ta_fail(TA_EXIT_FAILURE, "give --dune or --ocamlparam, not both");

  char *const folder = ta_runtimes_folder();
  if (!check && ta_runtimes_left_out(folder, "_tree"))
    ta_fail(TA_EXIT_FAILURE,
            "this build has no allocator to link: older builds for OCaml 5 have none\n"
            "For the checker, use 'treealloc flags --check'.");
  free(ta_runtimes_file(folder, check ? "libasmrun_tree_check.a" : "libasmrun_tree.a"));
  const char *const variant = check ? "_tree_check" : "_tree";
  if (dune)
    print_for_dune(folder, variant);
  else if (ocamlparam)
    print_for_ocamlparam(folder, variant);
  else
    print_for_shell(folder, variant);
  free(folder);
  return 0;
}
