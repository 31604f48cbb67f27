/* The stub is void in C but returns unit in OCaml, so what memcpy left in the result
   register, a pointer into the middle of a block, is stored in the heap. */
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

#ifdef FIXED
NOINLINE value
#else
NOINLINE void
#endif
copy_frame_slice(value frame, value from, value packet, value to, value length) {
  const char *source = Caml_ba_data_val(frame);
  memcpy(Bytes_val(packet) + Long_val(to), source + Long_val(from), (size_t)Long_val(length));
#ifdef FIXED
  return Val_unit;
#endif
}
