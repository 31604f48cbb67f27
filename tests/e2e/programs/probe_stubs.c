/* The runtime's side of probe.ml. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/fail.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/minor_gc.h>
#include <caml/mlvalues.h>
#include <caml/version.h>
#include <stdlib.h>

value probe_phase(value unit);
value probe_free_list_words(value unit);
value probe_promote(value unit);
value probe_run_until(value phase);
value probe_register(value is_generational, value contents);
value probe_remove(value is_generational, value root);

enum { SLICE_WORDS = 1000, EXTRA_SLICES = 3 };

/* A global root is a malloc'ed cell, whose address OCaml holds as an integer. */
value probe_register(value is_generational, value contents) {
  value *const cell = malloc(sizeof *cell);
  if (cell == NULL)
    caml_raise_out_of_memory();
  *cell = contents;
  if (Bool_val(is_generational))
    caml_register_generational_global_root(cell);
  else
    caml_register_global_root(cell);
  return (value)cell + 1;
}

/* Returns what the root held. */
value probe_remove(value is_generational, value root) {
  value *const cell = (value *)(root - 1);
  CAMLparam0();
  CAMLlocal1(contents);
  contents = *cell;
  if (Bool_val(is_generational))
    caml_remove_generational_global_root(cell);
  else
    caml_remove_global_root(cell);
  free(cell);
  CAMLreturn(contents);
}

#if OCAML_VERSION_MAJOR < 5
#include <caml/freelist.h>

/* Probe.phase lists its constructors in the runtime's order. */
value probe_phase(value unit) {
  (void)unit;
  return Val_int(caml_gc_phase);
}

value probe_free_list_words(value unit) {
  (void)unit;
  return Val_long(caml_fl_cur_wsz);
}

value probe_promote(value unit) {
  caml_empty_minor_heap();
  return unit;
}

/* In C, because OCaml's loops poll, and a poll between cycles starts the next one. */
value probe_run_until(value phase) {
  const int wanted = Int_val(phase);
  caml_empty_minor_heap();
  caml_finish_major_cycle();
  if (wanted != Phase_idle) {
    do {
      caml_major_collection_slice(SLICE_WORDS);
    } while (caml_gc_phase != wanted && caml_gc_phase != Phase_idle);
  }
  if (wanted == Phase_mark || wanted == Phase_sweep) {
    for (int i = 0; i < EXTRA_SLICES; i++) {
      caml_major_collection_slice(SLICE_WORDS);
    }
  }
  Caml_state->requested_minor_gc = 0;
  Caml_state->requested_major_slice = 0;
  return Val_unit;
}

#else

/* A domain of OCaml 5 sweeps first, and then marks. These are constructors of Probe.phase. */
enum { MARK = 0, SWEEP = 2 };

value probe_phase(value unit) {
  (void)unit;
  return Val_int(Caml_state->sweeping_done ? MARK : SWEEP);
}

value probe_free_list_words(value unit) {
  (void)unit;
  caml_fatal_error("OCaml 5 has no free list");
}

value probe_promote(value unit) {
  caml_empty_minor_heaps_once();
  Caml_state->requested_major_slice = 0;
  return unit;
}

value probe_run_until(value phase) {
  caml_finish_major_cycle(0);
  if (Int_val(phase) == MARK) {
    caml_finish_sweeping();
#if OCAML_VERSION_MINOR >= 5
    caml_gc_mark_phase_requested = 1; /* or the collector would idle first */
    caml_empty_minor_heaps_once();
#endif
  }
  caml_major_collection_slice(SLICE_WORDS);
  return probe_promote(Val_unit);
}
#endif
