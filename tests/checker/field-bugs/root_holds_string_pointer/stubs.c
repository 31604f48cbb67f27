/* A pointer into a string is kept in a local root, in the hope that the collector updates it. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value split_at_colon(value text) {
  CAMLparam1(text);
  CAMLlocal3(rest, part, result);
  char copy[64];
  const size_t key_bytes = strcspn(String_val(text), ":");
#ifndef FIXED
  rest = text + (value)key_bytes + 2;
#endif
  snprintf(copy, sizeof copy, "%s", String_val(text));
  result = caml_alloc_tuple(2);
  part = caml_alloc_initialized_string(key_bytes, copy);
  Store_field(result, 0, part);
  part = caml_copy_string(copy + key_bytes + 1);
  Store_field(result, 1, part);
  CAMLreturn(result);
}
