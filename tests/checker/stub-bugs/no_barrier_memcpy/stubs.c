#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value copy_labels(value labels, value slots) {
#ifdef FIXED
  for (size_t i = 0; i < Wosize_val(labels); i++)
    Store_field(slots, i, Field(labels, i));
#else
  memcpy(Op_val(slots), Op_val(labels), Bosize_val(labels)); /* BUG: young values, old block */
#endif
  return Val_unit;
}
