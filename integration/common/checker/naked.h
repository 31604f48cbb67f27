/* Naked pointers: values that point outside the OCaml heap. OCaml 5 forbids them, and so does an
 * OCaml 4 that was configured with --disable-naked-pointers. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_NAKED_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_NAKED_H

#include "alloc/block.h"
#include "integration/common/family.h"

#include <stdbool.h>

/* Whether `word` points outside the heap, and no header before it tells the collector to leave it
 * alone. `word` may hold anything. */
bool ta_is_forbidden_pointer(ta_word word);

/* The same, but false at no cost on a runtime that allows naked pointers. */
static inline bool ta_is_naked(ta_word word) {
  return TA_FORBIDS_NAKED_POINTERS && ta_is_forbidden_pointer(word);
}

#endif
