#include <caml/alloc.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_counting_row(value size) {
  const value row = caml_alloc_tuple((size_t)Long_val(size));
#ifdef FIXED
  const size_t end = Wosize_val(row);
#else
  const size_t end = Wosize_val(row) + 1; /* BUG: one too many */
#endif
  for (size_t i = 0; i < end; i++)
    Field(row, i) = Val_long(i);
  return row;
}
