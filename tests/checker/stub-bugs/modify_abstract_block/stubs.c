#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

value make_handle(value unit) {
#ifdef FIXED
  const value handle = caml_alloc_small(1, 0);
#else
  const value handle = caml_alloc_small(1, Abstract_tag);
#endif
  Field(handle, 0) = unit;
  return handle;
}

NOINLINE value attach_to_handle(value handle, value text) {
  Store_field(handle, 0, text); /* BUG unless FIXED: the collector never scans this field */
  return Val_unit;
}

value attached_to_handle(value handle) {
  return Field(handle, 0);
}
