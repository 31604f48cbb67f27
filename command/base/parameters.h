/* Reads OCAMLRUNPARAM as the user's program will inherit it from us. It is a list of items such as
 * `s=4M,b`, each named by its first letter. */
#ifndef TREEALLOC_COMMAND_BASE_PARAMETERS_H
#define TREEALLOC_COMMAND_BASE_PARAMETERS_H

#include <stdbool.h>

bool ta_parameters_have(char letter);

/* The list without the items that these `letters` name, from malloc. The rest keep their order. */
char *ta_parameters_without(const char *letters);

/* The shell's text that sets the variable to `items`, from malloc. */
char *ta_parameters_assignment(const char *items);

#endif
