/* A count is returned without Val_long, and OCaml passes it straight to a primitive. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value column_count(value table) {
#ifdef FIXED
  return Val_long(4 * Long_val(table));
#else
  return 4 * Long_val(table);
#endif
}
