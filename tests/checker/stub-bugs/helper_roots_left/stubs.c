#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE long first_byte(value text) {
  CAMLparam1(text);
#ifdef FIXED
  CAMLreturnT(long, Byte_u(text, 0));
#else
  return Byte_u(text, 0); /* BUG: the caller allocates with these roots still listed */
#endif
}

NOINLINE value boxed_first_byte(value text) {
  CAMLparam1(text);
  CAMLlocal1(box);
  const long byte = first_byte(text);
  box = caml_alloc_tuple(1);
  Store_field(box, 0, Val_long(byte));
  CAMLreturn(box);
}
