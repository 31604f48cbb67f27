/* Bounds the work that a slice of the major GC does beyond what the runtime has budgeted. */
#include "integration/ocaml4/tree/release.h"
#include "integration/ocaml4/tree/state.h"

TA_SHARED void treealloc_stock_major_collection_slice(intnat work);

enum { LEAST_ALLOWANCE = 1 << 18 };

void caml_major_collection_slice(intnat work) {
  /* In proportion to the allocation that the slice answers for, like the runtime's own budget. */
  ta_state.heap.sweep_allowance = LEAST_ALLOWANCE + caml_allocated_words;
  ta_state.in_slice = true;
  treealloc_stock_major_collection_slice(work);
  ta_state.in_slice = false;
  ta_state.heap.sweep_allowance = SIZE_MAX;
  ta_release_after_slice();
}
