#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value describe_outcome(value action) {
  CAMLparam1(action);
  CAMLlocal1(outcome);
  outcome = caml_callback_exn(action, Val_unit);
  const int raised = Is_exception_result(outcome);
#ifdef FIXED
  if (raised)
    outcome = Extract_exception(outcome);
#endif /* BUG otherwise: the collector takes the exception result for a value */
  CAMLreturn(caml_copy_string(raised ? "raised" : "returned"));
}
