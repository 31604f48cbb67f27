#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

value text_cut(value text, value place) {
  CAMLparam2(text, place);
  /* Each allocation may move the blocks before it, so these are roots. */
  CAMLlocal3(head, tail, pair);
  const mlsize_t bytes = caml_string_length(text);
  const mlsize_t head_bytes = (mlsize_t)Long_val(place);
  if (head_bytes > bytes)
    caml_invalid_argument("Text.cut");
  head = caml_alloc_string(head_bytes);
  tail = caml_alloc_string(bytes - head_bytes);
  memcpy(Bytes_val(head), String_val(text), head_bytes);
  memcpy(Bytes_val(tail), String_val(text) + head_bytes, bytes - head_bytes);
  pair = caml_alloc_tuple(2);
  Store_field(pair, 0, head);
  Store_field(pair, 1, tail);
  CAMLreturn(pair);
}
