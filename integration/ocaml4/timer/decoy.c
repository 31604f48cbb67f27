#include "integration/ocaml4/timer/decoy.h"

#include "integration/ocaml4/timer/internals.h"

enum { DECOY_WORDS = 2 };

/* young_alloc_end as it was when the decoy was planted, or NULL if there is no decoy; and the count
 * of minor collections at that time. */
static value *planted_at;
static intnat collections;

/* The contents of the decoy's one field, by which it is told from a block of the program's. */
static value signature(void) {
  return ~(value)&planted_at;
}

void ta_decoy_plant(bool after_minor) {
  /* A slice that is due must find the minor heap empty, or it cannot start a major cycle. And the
   * debug runtime asserts that the minor heap stays empty during an explicit collection, of which
   * this minor collection may be the first step. */
  if (!ta_young_is_empty() || Caml_state->requested_major_slice ||
      (after_minor && caml_heap_check != NULL))
    return;
  /* Gc.Memprof has chosen to sample one of these words, so the program must allocate it. */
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
  const bool replaced = end != Caml_state->young_alloc_end; /* Gc.set made a new minor heap */
  const bool alone = !replaced && Caml_state->young_ptr == end - DECOY_WORDS &&
                     Tag_hp(Caml_state->young_ptr) == Abstract_tag && end[-1] == signature();
  if (alone)
    Caml_state->young_ptr += DECOY_WORDS;
  if (alone || replaced)
    Caml_state->stat_minor_words += DECOY_WORDS;
  else /* the next minor collection adds its words to caml_gc_clock, which paces the slices */
    caml_gc_clock -= (double)DECOY_WORDS / (double)Caml_state->minor_heap_wsz;
  return alone;
}
