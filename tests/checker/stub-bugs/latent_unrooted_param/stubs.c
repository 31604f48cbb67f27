#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value swap_endpoint_pair(value pair) {
#ifdef FIXED
  CAMLparam1(pair);
#else
  CAMLparam0(); /* BUG: pair is stale if the allocation collects */
#endif
  CAMLlocal1(swapped);
  swapped = caml_alloc_tuple(2);
  Store_field(swapped, 0, Field(pair, 1));
  Store_field(swapped, 1, Field(pair, 0));
  CAMLreturn(swapped);
}
