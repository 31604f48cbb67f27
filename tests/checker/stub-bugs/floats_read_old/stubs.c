#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value count_above_one(value samples) {
#ifdef FIXED
  const size_t end = Wosize_val(samples);
#else
  const size_t end = Wosize_val(samples) + 1; /* BUG: one too many */
#endif
  long count = 0;
  for (size_t i = 0; i < end; i++)
    count += Double_flat_field(samples, i) > 1.0;
  return Val_long(count);
}
