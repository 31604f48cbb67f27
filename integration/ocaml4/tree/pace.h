/* How OCaml 4 schedules marking. Work is a share of one major cycle. A slice does what allocation
 * has made due since the last one, and what waits in the current entry of caml_major_ring. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_PACE_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_PACE_H

#include "integration/ocaml4/runtime.h"

/* Whether the GC is marking, and the program has not asked for smoother slices (window_size). */
static inline bool ta_pace_is_plain_marking(void) {
  return caml_gc_phase == Phase_mark && caml_major_window == 1;
}

/* The share that allocation has made due, or `least_share` if that is more. */
static inline double ta_pace_due(double least_share) {
  static const double most_share = 0.3; /* the runtime's limit for one slice */
  /* The runtime paces a cycle to last for two thirds of the heap's intended free space. */
  const double overhead = (double)caml_percent_free;
  const double cycle_words =
      (double)Caml_state->stat_heap_wsz * overhead / (100 + overhead) * 2 / 3;
  const double allocated_share = (double)caml_allocated_words / cycle_words;
  const double share = allocated_share > least_share ? allocated_share : least_share;
  return share < most_share ? share : most_share;
}

/* The words that the share of a whole cycle would mark. The runtime means to mark the heap's
 * intended live data in two fifths of a cycle. */
static inline double ta_pace_marking_words(void) {
  const double live_words =
      (double)Caml_state->stat_heap_wsz * 100 / (100 + (double)caml_percent_free);
  return live_words * 5 / 2;
}

#endif
