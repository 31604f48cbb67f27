#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

static void close_handle(value handle) {
#ifndef FIXED
  CAMLparam1(handle); /* BUG: no CAMLreturn0, and a finaliser needs neither */
#endif
  *(int *)Data_custom_val(handle) = -1;
}

value create_handle(value unit) {
  static struct custom_operations operations = {.identifier = "handle", .finalize = close_handle};
  (void)unit;
  return caml_alloc_custom(&operations, sizeof(int), 0, 1);
}
