#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value clear_row(value row) {
#ifdef FIXED
  const size_t end = Wosize_val(row);
#else
  const size_t end = Wosize_val(row) + 1; /* BUG: one too many */
#endif
  for (size_t i = 0; i < end; i++)
    Field(row, i) = Val_long(0);
  return Val_unit;
}
