#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_shared_table(value size, value row) {
  CAMLparam1(row);
  CAMLlocal1(table);
  table = caml_alloc_shr((size_t)Long_val(size), 0);
  for (size_t i = 0; i < Wosize_val(table); i++) {
#ifdef FIXED
    caml_initialize(&Field(table, i), row);
#else
    Store_field(table, i, row); /* BUG: reads what the field held before */
#endif
  }
  CAMLreturn(table);
}
