/* What to do about a run in which nothing was checked. */
#ifndef TREEALLOC_COMMAND_CHECK_ADVICE_H
#define TREEALLOC_COMMAND_CHECK_ADVICE_H

#include "command/launch/program.h"

#include <stdbool.h>

/* `name` is the program as the user typed it. The text is from malloc. */
char *ta_advice_for(const struct ta_program *program, const char *name, bool holds_checker);

#endif
