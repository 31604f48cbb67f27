/* The parts of OCaml 4's runtime that the timer needs beyond those in runtime.h. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERNALS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_INTERNALS_H

#include "integration/ocaml4/runtime.h"

#pragma GCC visibility push(default)
#include <caml/backtrace_prim.h>
#include <caml/fix_code.h>
#include <caml/startup_aux.h>
#include <caml/sys.h>

extern uintnat caml_percent_max, caml_custom_major_ratio, caml_custom_minor_ratio;

value caml_gc_minor(value unit);
value caml_gc_major(value unit);
value caml_gc_full_major(value unit);
value caml_gc_major_slice(value work);
value caml_gc_compaction(value unit);

/* A program that makes no array is linked without this. */
value caml_make_vect(value length, value element) __attribute__((weak));

/* Only the native runtime has these. */
#pragma weak caml_frame_descriptors
#pragma weak caml_frame_descriptors_mask

/* Only the bytecode runtime has the first two, and only the debug runtime the third. */
#pragma weak caml_start_code
#pragma weak caml_code_size
void caml_heap_check(void) __attribute__((weak));

/* Only a program that is linked with _tree has this hook: see tree/allocate.c. */
extern void (*(*treealloc_allocation_hook)(mlsize_t wosize))(void) __attribute__((weak));
#pragma GCC visibility pop

/* The mean distance between samples, in probe.c and watch.c. The first TA_EARLY_SAMPLES are close
 * together, so that a short run has enough. Later ones are far apart, so that a long run is cheap.
 */
enum { TA_EARLY_SAMPLES = 400, TA_EARLY_GAP_WORDS = 1 << 13, TA_GAP_WORDS = 1 << 18 };

static inline bool ta_young_is_empty(void) {
  return Caml_state->young_ptr == Caml_state->young_alloc_end;
}

/* Whether young_ptr is within one block of `trigger`, so that the allocation which called the
 * collector may have done so by crossing it. */
static inline bool ta_young_has_reached(const value *trigger) {
  return (uintnat)(Caml_state->young_ptr - trigger) < Max_young_whsize;
}

/* These two count as Gc.quick_stat does. */
static inline uint64_t ta_minor_words(void) {
  return (uint64_t)((int64_t)Caml_state->stat_minor_words +
                    (Caml_state->young_alloc_end - Caml_state->young_ptr));
}

static inline uint64_t ta_major_allocated_words(void) {
  return (uint64_t)(int64_t)Caml_state->stat_major_words + caml_allocated_words;
}

#endif
