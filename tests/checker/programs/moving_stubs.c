/* The stubs of moving.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>

value moving_address(value block) {
  return caml_copy_nativeint(block);
}

/* This is a fault unless the block is too large to move. */
value moving_read_after(value row, value action) {
  CAMLparam2(row, action);
  const volatile value *const fields = &Field(row, 0);
  caml_callback(action, Val_unit);
  CAMLreturn(fields[0]);
}
