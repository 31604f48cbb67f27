#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>

value publish_result(value results) {
  CAMLparam1(results);
  caml_release_runtime_system();
#ifndef FIXED
  Store_field(results, 0, Val_int(7)); /* BUG: the lock has to be taken first */
#endif
  caml_acquire_runtime_system();
  Store_field(results, 0, Val_int(7));
  CAMLreturn(Val_unit);
}
