/* Parses a subcommand's options. They end at `--` or at the first word that is not an option, so
 * that PROGRAM's own options are left alone. */
#ifndef TREEALLOC_COMMAND_BASE_ARGUMENTS_H
#define TREEALLOC_COMMAND_BASE_ARGUMENTS_H

#include <getopt.h>

/* What ta_next_option returns for --help and for -h. */
enum { TA_OPTION_HELP = 'h' };

/* getopt_long, except that a bad option ends the command with a message. */
int ta_next_option(int argc, char **argv, const struct option *options);

/* After the options: PROGRAM, its arguments, and NULL. Ends the command if there is none. */
char *const *ta_program_words(char **argv);

#endif
