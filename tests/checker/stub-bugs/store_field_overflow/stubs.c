#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_version_triple(value unit) {
  CAMLparam1(unit);
  CAMLlocal1(triple);
#ifdef FIXED
  triple = caml_alloc_tuple(3);
#else
  triple = caml_alloc_tuple(2); /* BUG: three fields are stored */
#endif
  Store_field(triple, 0, Val_long(4));
  Store_field(triple, 1, Val_long(14));
  Store_field(triple, 2, Val_long(2));
  CAMLreturn(triple);
}
