/* Stretches of code with their names, as the reader of each kind of file lists them. */
#ifndef TREEALLOC_COMMAND_TIME_NAMES_MARKS_H
#define TREEALLOC_COMMAND_TIME_NAMES_MARKS_H

#include "command/base/contents.h"

#include <stdint.h>
#include <stdio.h>

/* The strings lie in the file, and are not terminated. A later mark cuts an earlier one short, and
 * of two at one place, one with a line wins. */
struct ta_mark {
  uint64_t start, end, line;
  struct ta_contents function, file;
};

/* Writes a mark to `marks` for each debug event of a bytecode executable, which may be damaged. */
void ta_bytecode_marks(const struct ta_contents *executable, FILE *marks);

#endif
