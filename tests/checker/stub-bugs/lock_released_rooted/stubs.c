#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value sleep_for_request(value request) {
  CAMLparam1(request);
#ifdef FIXED
  const long ticks = Long_val(Field(request, 1));
  caml_release_runtime_system();
#else
  caml_release_runtime_system();
  const long ticks = Long_val(Field(request, 1)); /* BUG: a root is no licence */
#endif
  caml_acquire_runtime_system();
  CAMLreturn(Val_long(ticks));
}
