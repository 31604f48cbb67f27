/* The faults of habits.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

value habits_forget(value number) {
  CAMLparam1(number);
  if (number == Val_int(1))
    return Val_unit; // NOLINT(clang-analyzer-core.StackAddressEscape)
  CAMLreturn(Val_unit);
}

value habits_forget_too(value number) {
  CAMLparam1(number);
  if (number == Val_int(2))
    return Val_unit; // NOLINT(clang-analyzer-core.StackAddressEscape)
  CAMLreturn(Val_unit);
}

value habits_rooted(value text) {
  CAMLparam1(text);
  caml_alloc_tuple(1);
  CAMLreturn(text);
}

value habits_scribble(value index) {
  volatile char *const bytes = malloc((size_t)Long_val(index));
  if (bytes != NULL)
    bytes[Long_val(index)] = 1;
  free((void *)bytes);
  return Val_unit;
}

value habits_flood(value bytes, value count) {
  memset(Bytes_val(bytes), 'x', (size_t)Long_val(count));
  return Val_unit;
}

value habits_harmless(value unit) {
  return unit;
}

value habits_peek(value address) {
  return Val_long(*(const volatile char *)Long_val(address));
}

value habits_give_up(value unit) {
  if (unit == Val_unit)
    abort();
  return unit;
}

value habits_stale(value unit) {
  const value pair = caml_alloc_tuple(2);
  const value text = caml_copy_string("moved");
  Field(pair, 0) = Field(pair, 1) = text;
  return unit;
}

value habits_divide(value divisor) {
  return Val_long(1000 / Long_val(divisor));
}

value habits_jump(value address) {
  ((void (*)(void))Long_val(address))();
  return Val_unit;
}

value habits_smash(value words) {
  volatile uintptr_t *const frame = __builtin_frame_address(0);
  for (long i = 0; i < Long_val(words); i++)
    frame[i] = 4096;
  return Val_unit;
}
