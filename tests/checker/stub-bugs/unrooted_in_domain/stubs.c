#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

value label_with_length(value text) {
#ifdef FIXED
  CAMLparam1(text);
#else
  CAMLparam0(); /* BUG: the allocation may move the text */
#endif
  CAMLlocal1(pair);
  pair = caml_alloc_tuple(2);
  Store_field(pair, 0, text);
  Store_field(pair, 1, Val_long(caml_string_length(text)));
  CAMLreturn(pair);
}
