#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/signals.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum { CHUNK = 1024 };

NOINLINE value receive_into_buffer(value buf) {
  CAMLparam1(buf);
  size_t n = caml_string_length(buf) < CHUNK ? caml_string_length(buf) : CHUNK;
#ifdef FIXED
  unsigned char dst[CHUNK];
#else
  unsigned char *dst = Bytes_val(buf); /* BUG: written without the runtime lock */
#endif
  caml_enter_blocking_section();
  for (size_t i = 0; i < n; i++)
    dst[i] = (unsigned char)('a' + i % 26);
  caml_leave_blocking_section();
#ifdef FIXED
  memcpy(Bytes_val(buf), dst, n);
#endif
  CAMLreturn(Val_long(n));
}
