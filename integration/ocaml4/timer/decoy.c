#include "integration/ocaml4/timer/decoy.h"

#include "integration/ocaml4/timer/internals.h"

enum { DECOY_WORDS = 2 };

/* The end of the minor heap that has the decoy, or NULL. */
static value *planted_at;
static intnat collections;

/* What the decoy holds, so that no block of the program's is ever taken for it. */
static value signature(void) {
  return ~(value)&planted_at;
}

void ta_decoy_plant(bool after_minor) {
  /* A cycle starts only with an empty minor heap; and the debug runtime asserts that it stays empty
   * in the explicit collection to which a minor one may belong. */
  if (!ta_young_is_empty() || Caml_state->requested_major_slice ||
      (after_minor && caml_heap_check != NULL))
    return;
  /* Gc.Memprof has drawn this very word. */
  if (Caml_state->young_ptr - DECOY_WORDS < caml_memprof_young_trigger)
    return;
  planted_at = Caml_state->young_alloc_end;
  Caml_state->young_ptr -= DECOY_WORDS;
  Hd_hp(Caml_state->young_ptr) = Make_header(DECOY_WORDS - 1, Abstract_tag, 0);
  Field(Val_hp(Caml_state->young_ptr), 0) = signature();
  collections = Caml_state->stat_minor_collections;
  Caml_state->stat_minor_words -= DECOY_WORDS;
}

bool ta_decoy_lift(void) {
  const value *const end = planted_at;
  planted_at = NULL;
  if (end == NULL || collections != Caml_state->stat_minor_collections)
    return false;
  const bool replaced = end != Caml_state->young_alloc_end; /* by Gc.set, with the whole heap */
  const bool alone = !replaced && Caml_state->young_ptr == end - DECOY_WORDS &&
                     Tag_hp(Caml_state->young_ptr) == Abstract_tag && end[-1] == signature();
  if (alone)
    Caml_state->young_ptr += DECOY_WORDS;
  if (alone || replaced)
    Caml_state->stat_minor_words += DECOY_WORDS;
  else /* it will be collected, and must not advance the clock that paces the slices */
    caml_gc_clock -= (double)DECOY_WORDS / (double)Caml_state->minor_heap_wsz;
  return alone;
}
