#include "command/base/arguments.h"

#include "command/base/failure.h"

#include <stddef.h>
#include <string.h>

static _Noreturn void refuse(const char *word, const char *command, const struct option *options) {
  const char *const name = word + strspn(word, "-");
  const size_t length = strcspn(name, "=");
  for (; options->name != NULL; options++) {
    if (strlen(options->name) != length || strncmp(options->name, name, length) != 0)
      continue;
    if (name != word + 2)
      ta_fail(TA_EXIT_FAILURE, "unknown option '%s'; write --%s", word, options->name);
    ta_fail(TA_EXIT_FAILURE, "--%s takes no value", options->name);
  }
  ta_fail(TA_EXIT_FAILURE, "unknown option '%s'; see 'treealloc %s --help'", word, command);
}

int ta_next_option(int argc, char **argv, const struct option *options) {
  const char *const word = argv[optind];
  optarg = NULL;
  const int option = getopt_long(argc, argv, "+:h", options, NULL);
  /* OCaml's tools write long options with one dash, so a user may type -html. getopt would read
   * that as -h and print the help. */
  if (option == '?' ||
      (option == TA_OPTION_HELP && word[1] == 'h' && word[2] != '\0' && strcmp(word, "-help") != 0))
    refuse(word, argv[0], options);
  /* getopt takes the next word for the value even if it is another option. */
  if (option == ':' ||
      (optarg != NULL && optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0))
    ta_fail(TA_EXIT_FAILURE, "%s needs a value; see 'treealloc %s --help'", word, argv[0]);
  return option;
}

char *const *ta_program_words(char **argv) {
  if (argv[optind] == NULL)
    ta_fail(TA_EXIT_FAILURE, "no program given; see 'treealloc %s --help'", argv[0]);
  return argv + optind;
}
