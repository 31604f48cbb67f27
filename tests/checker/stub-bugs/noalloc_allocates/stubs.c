#include <caml/alloc.h>
#include <caml/mlvalues.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value digits_of_number(value number) {
#ifdef FIXED
  const size_t digits = (size_t)snprintf(NULL, 0, "%ld", Long_val(number));
#else
  /* BUG: OCaml has not saved its allocation pointer for this call. */
  const size_t digits = caml_string_length(caml_alloc_sprintf("%ld", Long_val(number)));
#endif
  return Val_long(digits);
}
