/* The stub of rare.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

value rare_swap(value careless, value pair) {
  const value unrooted = pair;
  CAMLparam1(pair);
  const value swapped = caml_alloc_tuple(2);
  const value source = Bool_val(careless) ? unrooted : pair;
  Store_field(swapped, 0, Field(source, 1));
  Store_field(swapped, 1, Field(source, 0));
  CAMLreturn(swapped);
}
