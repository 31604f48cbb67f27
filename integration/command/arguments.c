#include "integration/command/arguments.h"

#include "integration/command/failure.h"

#include <stddef.h>

int ta_next_option(int argc, char **argv, const struct option *options) {
  const char *const word = argv[optind];
  const int option = getopt_long(argc, argv, "+:h", options, NULL);
  if (option == ':')
    ta_fail(TA_EXIT_FAILURE, "%s needs a value; see 'treealloc %s --help'", word, argv[0]);
  if (option == '?')
    ta_fail(TA_EXIT_FAILURE, "unknown option '%s'; see 'treealloc %s --help'", word, argv[0]);
  return option;
}
