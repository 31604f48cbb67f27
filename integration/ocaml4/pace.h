/* How OCaml 4 schedules marking. Work is a share of one major cycle. A slice does what allocation
 * has made due since the last one, and what waits in the current entry of caml_major_ring. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_PACE_H
#define TREEALLOC_INTEGRATION_OCAML4_PACE_H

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

/* Nothing is freed while marking lasts, so the heap peaks when it ends, and all that was allocated
 * meanwhile adds to the peak. Finishing sooner lowers the peak for far less work than a lower
 * space_overhead would cost. The price is a longer slice, so a program that has asked for smoother
 * slices (window_size) is left alone. */
static inline void ta_pace_hasten(void) {
  static const double extra_share = 0.8;
  if (ta_pace_is_plain_marking())
    caml_major_ring[caml_major_ring_index] += extra_share * ta_pace_due(0);
}

#endif
