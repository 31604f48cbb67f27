/* The stubs of phases.ml. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/alloc.h>
#include <caml/memory.h>
#include <stdlib.h>

value phases_current(value unit) {
  (void)unit;
  if (caml_marking_started())
    return caml_copy_string("marking");
  return caml_copy_string(Caml_state->sweeping_done ? "idle" : "sweeping");
}

value phases_overflow(value bytes) {
  Byte(bytes, Bosize_val(bytes)) = 'x';
  return Val_unit;
}

value phases_register_naked_root(value unit) {
  static value root;
  (void)unit;
  root = (value)((value *)calloc(4, sizeof root) + 1);
  caml_register_global_root(&root);
  return Val_unit;
}
