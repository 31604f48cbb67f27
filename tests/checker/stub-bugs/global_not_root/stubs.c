#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

enum { ENTRIES = 4096 };
static value table = Val_unit; /* built on first use, in the major heap */

NOINLINE value lookup_cached_table(value key) {
  long k = Long_val(key) % ENTRIES;
  if (table == Val_unit) {
    table = caml_alloc_string(ENTRIES);
#ifdef FIXED
    caml_register_generational_global_root(&table);
#endif /* BUG otherwise: nothing keeps table alive */
    for (int i = 0; i < ENTRIES; i++)
      Byte_u(table, i) = (unsigned char)(i * 7);
  }
  return Val_int(Byte_u(table, k));
}
