#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value hex_encode_digest(value digest) {
  CAMLparam1(digest);
  CAMLlocal1(text);
  unsigned char raw[16];
  memcpy(raw, String_val(digest), sizeof raw);
#ifdef FIXED
  text = caml_alloc_string(2 * sizeof raw);
#else
  text = caml_alloc_string(sizeof raw); /* BUG: two digits per byte are written */
#endif
  for (size_t i = 0; i < sizeof raw; i++) {
    Byte(text, 2 * i) = "0123456789abcdef"[raw[i] >> 4];
    Byte(text, 2 * i + 1) = "0123456789abcdef"[raw[i] & 15];
  }
  CAMLreturn(text);
}
