/* What a slice of the major GC does beyond the runtime's own budget. */
#include "integration/ocaml4/pace.h"
#include "integration/ocaml4/tree/barrier.h"
#include "integration/ocaml4/tree/give_back.h"
#include "integration/ocaml4/tree/pressure.h"
#include "integration/ocaml4/tree/state.h"

TA_SHARED void treealloc_stock_major_collection_slice(intnat work);

enum { AUTOMATIC = -1, LEAST_ALLOCATED_WORDS = 1 << 18, ALLOWANCE_PER_WORD = 4 };

void caml_major_collection_slice(intnat work) {
  ta_barrier_flush();
  if (work == AUTOMATIC && ta_backend.options.brisk_marking != 0)
    ta_pace_hasten();
  /* In proportion to the allocation that the slice answers for, like the runtime's own budget. */
  ta_backend.heap.sweep_allowance =
      ALLOWANCE_PER_WORD * (LEAST_ALLOCATED_WORDS + caml_allocated_words);
  const bool was_sweeping = caml_gc_phase == Phase_sweep;
  ta_backend.in_slice = true;
  treealloc_stock_major_collection_slice(work);
  ta_backend.in_slice = false;
  ta_backend.heap.sweep_allowance = SIZE_MAX;
  if (was_sweeping && caml_gc_phase == Phase_idle)
    ta_pressure_after_cycle();
  ta_give_back_after_slice();
}
