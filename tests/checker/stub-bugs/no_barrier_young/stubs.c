#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value install_slot_label(value slots, value index, value id) {
  CAMLparam3(slots, index, id);
  CAMLlocal1(label);
  char text[32];
  snprintf(text, sizeof text, "label-%ld", (long)Long_val(id));
  label = caml_copy_string(text);
#ifdef FIXED
  Store_field(slots, (size_t)Long_val(index), label);
#else
  Field(slots, Long_val(index)) = label; /* BUG: old block, young value, no barrier */
#endif
  CAMLreturn(Val_unit);
}
