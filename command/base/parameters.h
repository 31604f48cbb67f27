/* OCAMLRUNPARAM, as the user's program inherits it from us. Its items are named by one letter. */
#ifndef TREEALLOC_COMMAND_BASE_PARAMETERS_H
#define TREEALLOC_COMMAND_BASE_PARAMETERS_H

#include <stdbool.h>

bool ta_parameters_have(char letter);

/* The items but those with one of these `letters`, in their order, from malloc. */
char *ta_parameters_without(const char *letters);

/* The shell's text that sets the variable to `items`, from malloc. */
char *ta_parameters_assignment(const char *items);

#endif
