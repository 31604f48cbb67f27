#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value count_sevens(value row) {
#ifdef FIXED
  const size_t end = Wosize_val(row);
#else
  const size_t end = Wosize_val(row) + 1; /* BUG: one too many */
#endif
  long count = 0;
  for (size_t i = 0; i < end; i++)
    count += Field(row, i) == Val_long(7);
  return Val_long(count);
}
