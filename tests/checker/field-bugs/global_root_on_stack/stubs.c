/* A local variable is registered as a global root, and an early return does not remove it. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value visit_entries(value visitor, value count) {
  caml_register_global_root(&visitor);
#ifndef FIXED
  if (Long_val(count) == 0)
    return count;
#endif
  for (long i = 0; i < Long_val(count); i++)
    caml_callback(visitor, Val_long(i));
  caml_remove_global_root(&visitor);
  return count;
}
