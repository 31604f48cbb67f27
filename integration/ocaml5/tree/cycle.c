/* The heap's part in a major cycle: turning the colours, and sweeping. */
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/tree/marker.h"

/* What was marked is unmarked again, what stayed unmarked is dead, and the colour that the sweeper
 * has removed from the heap is free to mean marked. */
void caml_cycle_heap_from_stw_single(void) {
  const struct global_heap_state ended = caml_global_heap_state;
  caml_global_heap_state = (struct global_heap_state){
      .MARKED = ended.GARBAGE, .UNMARKED = ended.MARKED, .GARBAGE = ended.UNMARKED};
  ta_world_turn_cycle(&ta_world, (enum ta_colour)ended.UNMARKED,
                      (size_t)caml_global_barrier_num_participating());
}

void caml_cycle_heap(struct caml_heap_state *heap) {
  struct ta_local *const local = ta_local_of(heap);
  ta_marker_end_cycle();
  if (!ta_world_begin_cycle(local))
    ta_heaps_out_of_memory();
  if (ta_world.discount.counts_holes)
    local->work_words += ta_heaps_pretended_slabs(local) * TA_SLAB_WORDS;
}

/* Returns what is left of the budget. The runtime takes a positive rest for the end of the sweep.
 */
intnat caml_sweep(struct caml_heap_state *heap, intnat budget_words) {
  struct ta_local *const local = ta_local_of(heap);
  if (budget_words <= 0)
    return budget_words;
  const size_t done_words = ta_local_pace_sweep(local, (size_t)budget_words);
  ta_heaps_report_sweeping(local);
  return budget_words - (intnat)ta_marker_after_sweeping(done_words, (size_t)budget_words);
}
