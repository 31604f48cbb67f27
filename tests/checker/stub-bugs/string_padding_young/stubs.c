#include <caml/alloc.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_ruler_line(value width) {
  const size_t dashes = (size_t)Long_val(width);
#ifdef FIXED
  const value line = caml_alloc_string(dashes + 1);
#else
  const value line = caml_alloc_string(dashes); /* BUG: no room for the newline */
#endif
  memset(Bytes_val(line), '-', dashes);
  Byte(line, dashes) = '\n';
  return line;
}
