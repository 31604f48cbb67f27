/* Reads OCaml's Marshal format, as far as a bytecode file's debug section needs. The input may be
 * damaged: no read leaves it, and memory stays in proportion to it. */
#ifndef TREEALLOC_COMMAND_TIME_NAMES_MARSHAL_H
#define TREEALLOC_COMMAND_TIME_NAMES_MARSHAL_H

#include "command/base/contents.h"

#include <stdint.h>

/* What is left to read. Past its end, reads give zero and `failed` is set. */
struct ta_input {
  struct ta_contents rest;
  bool failed;
};

struct ta_contents ta_input_take(struct ta_input *input, uint64_t bytes);
uint64_t ta_input_number(struct ta_input *input, size_t bytes); /* big-endian */

struct ta_value {
  enum { TA_OPAQUE, TA_INTEGER, TA_STRING, TA_BLOCK } kind;
  uint32_t size; /* bytes or fields */
  union {
    uint64_t integer; /* not sign-extended */
    const char *string;
    const struct ta_value *fields;
  };
};

/* Returns the next value, in one piece from malloc, or NULL if it cannot be read. */
struct ta_value *ta_marshal_read(struct ta_input *input);
void ta_marshal_skip(struct ta_input *input);

/* An opaque value if there is no such field. */
struct ta_value ta_value_field(struct ta_value block, size_t index);

#endif
