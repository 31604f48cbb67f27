#include <caml/fail.h>
#include <caml/mlvalues.h>
#include <string.h>

value find_digit(value text) {
  const char *digit = strpbrk(String_val(text), "0123456789");
#ifndef FIXED
  if (digit == NULL)
    caml_raise_not_found(); /* BUG: the external is [@@noalloc] */
#endif
  return Val_long(digit == NULL ? -1 : digit - String_val(text));
}
