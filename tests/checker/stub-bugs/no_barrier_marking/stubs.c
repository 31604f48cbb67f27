#define CAML_INTERNALS
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/version.h>

#define NOINLINE __attribute__((noinline))

/* From OCaml 5.5 on, a cycle does not start to mark until the program has allocated enough. */
value marking_is_ahead(value unit) {
  (void)unit;
#if OCAML_VERSION >= 50500
  return Val_bool(!caml_marking_started());
#else
  return Val_false;
#endif
}

NOINLINE value take_last_item(value node, value taken) {
  while (Is_some(Field(node, 1)))
    node = Some_val(Field(node, 1));
  const value empty = Field(taken, 0);
  Store_field(taken, 0, Field(node, 0));
#ifdef FIXED
  Store_field(node, 0, empty);
#else
  Field(node, 0) = empty; /* BUG: the marker is not told of the pointer that this removes */
#endif
  return Val_unit;
}
