/* The result of caml_callback_exn is returned without a test for an exception. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value apply_hook(value hook) {
  const value result = caml_callback_exn(hook, Val_unit);
#ifdef FIXED
  if (Is_exception_result(result))
    caml_raise(Extract_exception(result));
#endif
  return result;
}
