#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value counters = Val_unit;

NOINLINE value keep_counters(value bytes) {
  counters = bytes;
#ifdef FIXED
  caml_register_global_root(&counters);
#endif /* BUG otherwise: nothing keeps the counters alive */
  return Val_unit;
}

NOINLINE value bump_cached_counter(value index) {
  Byte_u(counters, Long_val(index)) = 1;
  return Val_unit;
}
