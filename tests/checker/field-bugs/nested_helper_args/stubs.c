/* Two allocations are nested as the arguments of a correct helper: the result of one
   is in no root while the other runs. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static const struct {
  const char *name, *version;
} catalogue[] = {{"archive", "1.4.2"}, {"parser", "0.19"}, {"network", "3.0.1"}};

static NOINLINE value pair(value first, value second) {
  CAMLparam2(first, second);
  CAMLlocal1(result);
  result = caml_alloc_tuple(2);
  Store_field(result, 0, first);
  Store_field(result, 1, second);
  CAMLreturn(result);
}

NOINLINE value describe_package(value index) {
  CAMLparam1(index);
  int i = Int_val(index) % 3;
#ifdef FIXED
  CAMLlocal2(name, version);
  name = caml_copy_string(catalogue[i].name);
  version = caml_copy_string(catalogue[i].version);
  CAMLreturn(pair(name, version));
#else
  CAMLreturn(pair(caml_copy_string(catalogue[i].name), caml_copy_string(catalogue[i].version)));
#endif
}
