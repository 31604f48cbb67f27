#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_sensor_record(value id) {
  CAMLparam1(id);
  CAMLlocal2(record, raw);
  size_t n = 1500 + (size_t)Long_val(id) % 89;
  record = caml_alloc_small(2, 0);
  Field(record, 0) = id;
#ifdef FIXED
  Field(record, 1) = Val_unit;
#endif /* BUG otherwise: the next GC scans field 1 unset */
  raw = caml_alloc_string(n);
  memset(Bytes_val(raw), 0x11, n);
  Store_field(record, 1, raw);
  CAMLreturn(record);
}
