/* The runtime's side of probe.ml. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/freelist.h>
#include <caml/major_gc.h>
#include <caml/minor_gc.h>
#include <caml/mlvalues.h>

value probe_phase(value unit);
value probe_free_list_words(value unit);
value probe_promote(value unit);
value probe_run_until(value phase);

enum { SLICE_WORDS = 1000, EXTRA_SLICES = 3 };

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
