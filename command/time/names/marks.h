/* A mark is a range of code with the name of its function. The readers of ELF and of bytecode both
 * produce marks, which names.c sorts and searches. */
#ifndef TREEALLOC_COMMAND_TIME_NAMES_MARKS_H
#define TREEALLOC_COMMAND_TIME_NAMES_MARKS_H

#include "command/base/contents.h"

#include <stdint.h>
#include <stdio.h>

/* The strings point into the mapped file, and are not terminated. Where marks overlap, the one that
 * starts later applies. Of two that start together, the one with a line number does. */
struct ta_mark {
  uint64_t start, end, line;
  struct ta_contents function, file;
};

/* Writes a mark to `marks` for each debug event of a bytecode executable, which may be damaged. */
void ta_bytecode_marks(const struct ta_contents *executable, FILE *marks);

/* The section of such a file that has this name of four letters; empty if there is none. */
struct ta_contents ta_bytecode_section(const struct ta_contents *executable, const char *name);

#endif
