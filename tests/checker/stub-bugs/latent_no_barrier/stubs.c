#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value assemble_user_entry(value uid) {
  CAMLparam1(uid);
  CAMLlocal2(entry, name);
  entry = caml_alloc_tuple(2);
  Store_field(entry, 0, uid);
  name = caml_copy_string("operator");
#ifdef FIXED
  Store_field(entry, 1, name);
#else
  Field(entry, 1) = name; /* BUG: the allocation above may have promoted entry */
#endif
  CAMLreturn(entry);
}
