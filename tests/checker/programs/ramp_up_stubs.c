/* The stubs of ramp_up.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/version.h>

/* The linters compile this file against older releases too. */
#if OCAML_VERSION >= 50400
value ramp_up_box(value content) {
  return caml_alloc_1(0, content);
}

value ramp_up_box_unrooted(value content) {
  const value box = caml_alloc_tuple(1);
  Store_field(box, 0, content); /* BUG: the allocation may have moved `content` */
  return box;
}

value ramp_up_swap(value cell, value content) {
  return caml_atomic_cas_field(cell, Val_long(0), Field(cell, 0), content);
}
#endif
