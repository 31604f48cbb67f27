/* Names and source lines for places in an OCaml program, from its file. */
#ifndef TREEALLOC_COMMAND_TIME_NAMES_NAMES_H
#define TREEALLOC_COMMAND_TIME_NAMES_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* The strings come from malloc. What is unknown is NULL or 0. */
struct ta_place {
  char *function, *file;
  uint64_t line;
};

/* Never fails: if the file cannot be read, or has no names, every search finds nothing. */
struct ta_names *ta_names_open(const char *path, bool is_native);
void ta_names_close(struct ta_names *names); /* may be NULL */

/* `offset` is a return address in the ELF file, or a place in the bytecode. */
struct ta_place ta_names_find(const struct ta_names *names, uint64_t offset);

/* A function's name from the runtime's debug information as the source has it, from malloc:
 * Stdlib__List.map becomes Stdlib.List.map. */
char *ta_name_of_definition(const char *definition);

#endif
