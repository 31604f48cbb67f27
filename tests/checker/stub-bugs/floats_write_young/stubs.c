#include <caml/alloc.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_ramp(value size) {
  const value ramp = caml_alloc_float_array((size_t)Long_val(size));
#ifdef FIXED
  const size_t end = Wosize_val(ramp);
#else
  const size_t end = Wosize_val(ramp) + 1; /* BUG: one too many */
#endif
  for (size_t i = 0; i < end; i++)
    Store_double_flat_field(ramp, i, 0.5 * (double)i);
  return ramp;
}
