#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value quick_length(value text) {
  CAMLparam1(text);
#ifdef FIXED
  CAMLreturn(Val_long(caml_string_length(text)));
#else
  return Val_long(caml_string_length(text)); /* BUG: the roots stay listed */
#endif
}
