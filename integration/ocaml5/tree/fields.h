/* Which words of a block hold values, for the passes that follow every pointer. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_FIELDS_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_FIELDS_H

#include "integration/ocaml5/runtime.h"

/* Shows `visit` each value that the block holds strongly: its fields, or for a continuation the
 * roots in its stack. */
static inline __attribute__((always_inline)) void
ta_each_field(ta_word *block, scanning_action visit, void *context) {
  const unsigned tag = ta_tag(*block);
  value *const fields = (value *)block + 1;
  if (tag == Cont_tag) {
    caml_scan_stack(visit, 0, context, Ptr_val(fields[0]), NULL);
  } else if (tag < No_scan_tag) {
    const size_t wosize = ta_words(*block) - 1;
    for (size_t i = tag == Closure_tag ? Start_env_closinfo(fields[1]) : 0; i < wosize; i++)
      visit(context, fields[i], &fields[i]);
  }
}

#endif
