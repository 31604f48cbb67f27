#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value name = Val_unit;

NOINLINE value remember_name(value number) {
  const value fresh = caml_copy_string(Long_val(number) == 1 ? "one" : "two");
  if (name == Val_unit) {
    name = fresh;
    caml_register_generational_global_root(&name);
    return Val_unit;
  }
#ifdef FIXED
  caml_modify_generational_global_root(&name, fresh);
#else
  name = fresh; /* BUG: minor collections no longer look at this root */
#endif
  return Val_unit;
}
