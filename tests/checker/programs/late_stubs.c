/* The stubs of late.ml. */
#define CAML_NAME_SPACE
#include <caml/mlvalues.h>

static value kept;

value late_peek(value text, value index) {
  return Val_int(Byte_u(text, Long_val(index)));
}

value late_keep(value text) {
  kept = text;
  return Val_unit;
}

value late_peek_kept(value unit) {
  (void)unit;
  return Val_int(Byte_u(kept, 0));
}
