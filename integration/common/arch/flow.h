/* Follows a word through machine code, to learn what the program's types would have told us.
 *
 * No function here runs the code. Each reads a bounded number of instructions along every branch,
 * and loses sight of the word at any that it does not understand. All are slow, and are for a
 * word that is already under suspicion. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_FLOW_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_FLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What native OCaml code does with the result of an external. A result may be ignored, or be an
 * unboxed or untagged number, and then the result register may hold any bits. */
struct ta_result_use {
  bool as_value; /* it is returned, passed on or stored where only a value can be */
  /* It is compared, shifted or added as a tagged integer would be. An unboxed int64 may be too. */
  bool as_integer;
};

struct ta_result_use ta_flow_of_result(uintptr_t return_address);

/* Whether that code reads through the result, as through a block, before any test of a lowest bit
 * that could have told it of an integer. */
bool ta_flow_takes_for_block(uintptr_t return_address);

/* Where a word is as C code starts to run. */
struct ta_source {
  enum {
    TA_IN_ARGUMENT,   /* the argument `number`, from 0 */
    TA_IN_RESULT,     /* the result of the call that has just returned */
    TA_IN_ANY_OF_THEM /* any argument, or the result of any call of the runtime */
  } place;
  size_t number;
  bool indirect; /* the word is not that itself, but is loaded through it */
};

/* Where C code lets a word out of its registers and its stack frame. */
struct ta_escape {
  size_t stores; /* how many instructions store it in other memory, in the helpers too */
  /* The first of those, or else the first call that gives it to a shared library; or else 0. If
   * that is in a helper, `site` is the call that leads there, and otherwise the same. */
  uintptr_t instruction, site;
};

/* Follows the word from `start`, in the C function that begins at `function`. */
struct ta_escape ta_flow_of_word(uintptr_t function, uintptr_t start, struct ta_source source);

#endif
