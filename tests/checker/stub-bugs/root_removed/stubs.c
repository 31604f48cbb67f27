#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value message = Val_unit;

value remember_message(value text) {
  message = text;
  caml_register_global_root(&message);
  return Val_unit;
}

value stop_listening(value unit) {
#ifndef FIXED
  caml_remove_global_root(&message); /* BUG: the message is still to be read */
#endif
  return unit;
}

NOINLINE value read_last_message(value index) {
  return Val_int(Byte_u(message, Long_val(index)));
}
