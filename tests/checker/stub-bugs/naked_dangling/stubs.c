#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct device {
  long number;
  char name[56];
};

NOINLINE value wrap_device_handle(value number) {
  CAMLparam1(number);
  CAMLlocal1(handle);
  struct device *d = calloc(1, sizeof *d);
  if (d == NULL)
    caml_raise_out_of_memory();
  d->number = Long_val(number);
#ifdef FIXED
  handle = caml_alloc_small(1, Abstract_tag);
#else
  handle = caml_alloc_small(1, 0); /* BUG: the GC scans tag-0 blocks */
#endif
  Field(handle, 0) = (value)d;
  CAMLreturn(handle);
}

value close_device_handle(value handle) {
  struct device *d = (struct device *)Field(handle, 0);
  long number = d->number;
  free(d);
  return Val_long(number);
}
