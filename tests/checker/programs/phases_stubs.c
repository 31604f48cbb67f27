/* The stubs of phases.ml. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/version.h>
#include <stdlib.h>

/* The linters compile this file against older releases too. */
#if OCAML_VERSION >= 50500
value phases_current(value unit) {
  (void)unit;
  if (caml_marking_started())
    return caml_copy_string("marking");
  return caml_copy_string(Caml_state->sweeping_done ? "idle" : "sweeping");
}
#endif

value phases_overflow(value bytes) {
  Byte(bytes, Bosize_val(bytes)) = 'x';
  return Val_unit;
}

value phases_register_naked_root(value unit) {
  static value root;
  (void)unit;
  value *const memory = calloc(4, sizeof *memory);
  root = (value)(memory + 1);
  caml_register_global_root(&root);
  return Val_unit;
}
