/* A length is returned without Val_long, and OCaml only adds it up. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value measure_label(value label) {
#ifdef FIXED
  return Val_long(strlen(String_val(label)));
#else
  return (value)strlen(String_val(label));
#endif
}
