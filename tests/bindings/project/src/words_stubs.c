/* The stubs of words.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

value words_halves(value text) {
  CAMLparam1(text);
  CAMLlocal3(left, right, pair);
  const size_t length = caml_string_length(text), middle = length / 2;
  left = caml_alloc_string(middle);
  right = caml_alloc_string(length - middle);
  memcpy(Bytes_val(left), String_val(text), middle);
  memcpy(Bytes_val(right), String_val(text) + middle, length - middle);
  pair = caml_alloc_tuple(2);
  Store_field(pair, 0, left);
  Store_field(pair, 1, right);
  CAMLreturn(pair);
}

value words_checksum(value text) {
  const size_t length = caml_string_length(text);
  long sum = 0;
  for (size_t i = 0; i < length; i++)
    sum += Byte_u(text, i);
  return Val_long(sum);
}
