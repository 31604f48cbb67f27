#include <caml/mlvalues.h>

/* The runtime makes the block as large as it takes a cache line to be. */
value contended_starts_a_line(value atomic) {
  const uintptr_t line_bytes = Bhsize_wosize(Wosize_val(atomic));
  return Val_bool(line_bytes >= 64 && (uintptr_t)Hp_val(atomic) % line_bytes == 0);
}
