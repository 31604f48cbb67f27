#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value reserve_result_rows(value capacity, value used) {
  CAMLparam2(capacity, used);
  CAMLlocal1(rows);
  long i, cap = Long_val(capacity);
  rows = caml_alloc_shr((size_t)cap, 0);
  for (i = 0; i < Long_val(used); i++)
    caml_initialize(&Field(rows, i), Val_long(i));
#ifdef FIXED
  for (; i < cap; i++)
    caml_initialize(&Field(rows, i), Val_long(0));
#endif /* BUG otherwise: the spare rows are never set */
  CAMLreturn(rows);
}
