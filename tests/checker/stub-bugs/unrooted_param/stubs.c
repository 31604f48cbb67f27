#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value pad_packet_payload(value payload, value size) {
#ifdef FIXED
  CAMLparam1(payload);
#else
  CAMLparam0(); /* BUG: payload is not a root */
#endif
  CAMLlocal1(packet);
  size_t used = caml_string_length(payload), total = (size_t)Long_val(size);
  packet = caml_alloc_string(total);
  memcpy(Bytes_val(packet), String_val(payload), used);
  memset(Bytes_val(packet) + used, 0, total - used);
  CAMLreturn(packet);
}
