#include <caml/alloc.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_span_record(value first) {
  const value span = caml_alloc_small(3, 0);
  Field(span, 0) = first;
  Field(span, 1) = Val_long(Long_val(first) + 1);
#ifdef FIXED
  Field(span, 2) = Val_none;
#endif /* BUG otherwise: the record has gained a field that the stub does not set */
  return span;
}
