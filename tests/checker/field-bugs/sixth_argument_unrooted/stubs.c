/* CAMLparam5 covers five arguments, and the sixth needs CAMLxparam1. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_address(value name, value house, value street, value town, value code,
                            value country) {
  CAMLparam5(name, house, street, town, code);
#ifdef FIXED
  CAMLxparam1(country);
#endif
  CAMLlocal1(address);
  address = caml_alloc_tuple(6);
  Store_field(address, 0, name);
  Store_field(address, 1, house);
  Store_field(address, 2, street);
  Store_field(address, 3, town);
  Store_field(address, 4, code);
  Store_field(address, 5, country);
  CAMLreturn(address);
}

NOINLINE value make_address_bytecode(value *given, int count) {
  (void)count;
  return make_address(given[0], given[1], given[2], given[3], given[4], given[5]);
}
