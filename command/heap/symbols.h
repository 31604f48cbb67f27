/* Reads the names of data from a program's file. Each result is from malloc, or NULL. */
#ifndef TREEALLOC_COMMAND_HEAP_SYMBOLS_H
#define TREEALLOC_COMMAND_HEAP_SYMBOLS_H

#include <stdint.h>

/* The OCaml module that starts at `address` of an ELF file, or the C variable that holds it. */
char *ta_symbol_of_data(const char *path, uint64_t address);

/* The module that a bytecode executable keeps as its global `number`. */
char *ta_symbol_of_global(const char *path, uint64_t number);

#endif
