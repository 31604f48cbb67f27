#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value buffer_capacity(value buffer) {
#ifdef FIXED
  return Val_long(caml_string_length(buffer));
#else
  return Val_long(Bhsize_wosize(Wosize_val(buffer))); /* BUG: counts the header and padding */
#endif
}
