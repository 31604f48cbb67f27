#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value endpoint = Val_unit;

NOINLINE value read_saved_port(value pair) {
  if (endpoint == Val_unit) {
    endpoint = pair;
#ifdef FIXED
    caml_register_global_root(&endpoint);
#endif /* BUG otherwise: nothing updates endpoint when the pair moves */
  }
  return Field(endpoint, 1);
}
