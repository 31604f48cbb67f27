#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

#ifdef FIXED
static char last_note[32] = "none";
#else
static value last_note = Val_unit;
#endif

static NOINLINE void finalize_session_block(value session) {
  char note[32];
  snprintf(note, sizeof note, "closed %ld", *(long *)Data_custom_val(session));
#ifdef FIXED
  memcpy(last_note, note, sizeof note);
#else
  last_note = caml_copy_string(note); /* BUG: allocates inside the collector */
#endif
}

static struct custom_operations session_ops = {.identifier = "corpus.session",
                                               .finalize = finalize_session_block};

value open_session(value id) {
  CAMLparam1(id);
  CAMLlocal1(session);
#ifndef FIXED
  if (last_note == Val_unit) {
    last_note = caml_copy_string("none");
    caml_register_global_root(&last_note);
  }
#endif
  session = caml_alloc_custom(&session_ops, sizeof(long), 0, 1);
  *(long *)Data_custom_val(session) = Long_val(id);
  CAMLreturn(session);
}

value last_closed_session(value unit) {
  (void)unit;
#ifdef FIXED
  return caml_copy_string(last_note);
#else
  return last_note;
#endif
}
