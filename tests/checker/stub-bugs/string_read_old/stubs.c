#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value count_in_blocks(value text) {
#ifdef FIXED
  const size_t end = caml_string_length(text);
#else
  const size_t end = (caml_string_length(text) + 15) / 16 * 16; /* BUG: rounds up */
#endif
  /* Byte by byte: Valgrind allows a vector load that lies only partly outside a block. */
  const volatile char *const letters = String_val(text);
  long count = 0;
  for (size_t i = 0; i < end; i++)
    count += letters[i] == 'a';
  return Val_long(count);
}
