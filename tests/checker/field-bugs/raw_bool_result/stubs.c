/* The stub returns C's 0 or 1 for a bool: 1 reads as false, and 0 is a null pointer. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value compare_digests(value expected, value actual) {
  CAMLparam2(expected, actual);
  int same = memcmp(String_val(expected), String_val(actual), 16) == 0;
#ifdef FIXED
  CAMLreturn(Val_bool(same));
#else
  CAMLreturn(same);
#endif
}
