#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value choose_name(value index) {
  static const char *names[] = {"zero", "one", NULL};
#ifdef FIXED
  CAMLparam1(index);
#else
  CAMLparam0(); /* BUG: index is not a root */
#endif
  const value array = caml_copy_string_array(names);
  CAMLreturn(Field(array, Long_val(Field(index, 0))));
}
