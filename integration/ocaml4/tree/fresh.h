/* What the runtime expects to be done for each new block of the major heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_FRESH_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_FRESH_H

#include "integration/ocaml4/tree/state.h"

/* New blocks from this address up are black: the running cycle has yet to sweep their place, and
 * would free them if they were white. */
static inline uintptr_t ta_black_from(void) {
  if (caml_gc_phase == Phase_sweep)
    return (uintptr_t)caml_gc_sweep_hp;
  return caml_gc_phase == Phase_idle ? UINTPTR_MAX : 0;
}

static inline enum ta_colour ta_colour_at(const ta_word *block, uintptr_t black_from) {
  return (uintptr_t)block >= black_from ? TA_BLACK : TA_WHITE;
}

/* Counts new blocks towards the GC's pacing. */
static inline void ta_account(uint64_t blocks, size_t words) {
  ta_backend.allocations += blocks;
  ta_backend_publish();
  caml_allocated_words += words;
  if (caml_allocated_words > Caml_state->minor_heap_wsz)
    caml_request_major_slice();
}

#endif
