/* The stubs of numbers.ml. Each result is even, so none can pass for a tagged integer. */
#include <caml/alloc.h>
#include <caml/mlvalues.h>

#include <stdint.h>

intnat count(intnat number) {
  return 2 * number;
}

intnat count_slowly(intnat number) {
  return 2 * number;
}

int64_t wide(intnat number) {
  return 4096 * number;
}

int32_t narrow(intnat number) {
  return (int32_t)(-2 * number);
}

intnat word(intnat number) {
  return 8 * number;
}

double half(intnat number) {
  return (double)number / 2;
}

value count_bytecode(value number) {
  return Val_long(count(Long_val(number)));
}

value wide_bytecode(value number) {
  return caml_copy_int64(wide(Long_val(number)));
}

value narrow_bytecode(value number) {
  return caml_copy_int32(narrow(Long_val(number)));
}

value word_bytecode(value number) {
  return caml_copy_nativeint(word(Long_val(number)));
}

value half_bytecode(value number) {
  return caml_copy_double(half(Long_val(number)));
}
