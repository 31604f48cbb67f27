/* Both arguments of a call come from one helper, which itself ends in a tail call. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE value pair(value first, value second) {
  CAMLparam2(first, second);
  value result = caml_alloc_tuple(2);
  Store_field(result, 0, first);
  Store_field(result, 1, second);
  CAMLreturn(result);
}

static NOINLINE value edge(double position) {
  return pair(caml_copy_double(position), Val_int(1));
}

NOINLINE value window_bounds(value unit) {
  (void)unit;
  CAMLparam0();
#ifdef FIXED
  CAMLlocal2(left, right);
  left = edge(10);
  right = edge(50);
  CAMLreturn(pair(left, right));
#else
  CAMLreturn(pair(edge(10), edge(50)));
#endif
}
