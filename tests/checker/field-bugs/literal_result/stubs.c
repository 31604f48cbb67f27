/* A C string is returned as if it were OCaml's. Its address is odd, as an integer is. */
#include <caml/alloc.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static _Alignas(8) const char banner[] = "Example Library, release 3.45.1";

NOINLINE value library_version(value unit) {
  (void)unit;
  const char *version = strrchr(banner, ' ') + 1;
#ifdef FIXED
  return caml_copy_string(version);
#else
  return (value)version;
#endif
}
