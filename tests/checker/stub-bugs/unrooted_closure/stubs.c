#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value repeat_callback(value action, value times) {
#ifdef FIXED
  CAMLparam1(action);
#else
  CAMLparam0(); /* BUG: the first call may move the closure */
#endif
  for (long i = 0; i < Long_val(times); i++)
    caml_callback(action, Val_long(i));
  CAMLreturn(Val_unit);
}
