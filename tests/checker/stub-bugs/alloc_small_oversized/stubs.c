#include <caml/alloc.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_histogram(value bins) {
#ifdef FIXED
  const value histogram = caml_alloc((size_t)Long_val(bins), 0);
#else
  const value histogram =
      caml_alloc_small((size_t)Long_val(bins), 0); /* BUG: above Max_young_wosize */
#endif
  for (long i = 0; i < Long_val(bins); i++)
    Field(histogram, i) = Val_long(0);
  return histogram;
}
