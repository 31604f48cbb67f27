#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value last_index(value block) {
#ifdef FIXED
  return Val_long(Wosize_val(block) - 1);
#else
  return Val_long(Wosize_val(block)); /* BUG: the OCaml side trusts this */
#endif
}
