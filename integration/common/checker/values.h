/* Tells whether a word is a value that the collector can safely be shown. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_VALUES_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_VALUES_H

#include "alloc/block.h"

enum ta_flaw {
  TA_NO_FLAW,
  TA_STALE,     /* it points to where a block was before a collection */
  TA_MID_BLOCK, /* it points into the heap, but not to a block's first field */
  TA_EXCEPTION, /* it is how caml_callback_exn encodes an exception */
  TA_NULL,
  TA_NUMBER,    /* it is even, so it is no integer, and it is no address either */
  TA_C_STRING,  /* it is odd, but OCaml code takes it for a block; only results.c can tell */
  TA_C_POINTER, /* a naked pointer, on a runtime that forbids those */
};

/* `word` may hold anything. If in doubt, the answer is TA_NO_FLAW. It takes a system call if the
 * word points outside the heap and the program's own file. The caller mutes Valgrind. */
enum ta_flaw ta_flaw_of(ta_word word);

/* Words that follow "which is", in a report. */
const char *ta_flaw_wording(enum ta_flaw flaw);

#endif
