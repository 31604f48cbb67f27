#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_header_pair(value unit) {
  CAMLparam1(unit);
  CAMLlocal2(pair, text);
#ifdef FIXED
  CAMLlocal1(name);
#else
  value name; /* BUG: two allocations follow its own */
#endif
  name = caml_copy_string("accept");
  text = caml_copy_string("text/plain");
  pair = caml_alloc_small(2, 0);
  Field(pair, 0) = name;
  Field(pair, 1) = text;
  CAMLreturn(pair);
}
