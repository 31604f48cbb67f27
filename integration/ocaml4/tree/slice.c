/* What a slice of the major GC does beyond the runtime's own budget. */
#include "integration/ocaml4/tree/barrier.h"
#include "integration/ocaml4/tree/give_back.h"
#include "integration/ocaml4/tree/pace.h"
#include "integration/ocaml4/tree/pressure.h"
#include "integration/ocaml4/tree/state.h"

TA_SHARED void treealloc_stock_major_collection_slice(intnat work);

enum { AUTOMATIC = -1, LEAST_ALLOCATED_WORDS = 1 << 18, ALLOWANCE_PER_WORD = 4 };

/* Nothing is freed while marking lasts, so the heap peaks when it ends, and all that was allocated
 * meanwhile adds to the peak. Finishing sooner lowers the peak for far less work than a lower
 * space_overhead would cost. The price is a longer slice, so a program that has asked for smoother
 * slices (window_size) is left alone. */
static void hasten_marking(void) {
  static const double extra_share = 0.8;
  if (ta_pace_is_plain_marking())
    caml_major_ring[caml_major_ring_index] += extra_share * ta_pace_due(0);
}

void caml_major_collection_slice(intnat work) {
  ta_barrier_flush();
  if (work == AUTOMATIC && ta_backend.options.brisk_marking != 0)
    hasten_marking();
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
