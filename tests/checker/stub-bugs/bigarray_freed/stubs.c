#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value scan_pixel_buffer(value image, value on_header) {
#ifdef FIXED
  CAMLparam2(image, on_header);
#else
  CAMLparam1(on_header); /* BUG: the pixels never move, but image owns them */
#endif
  const unsigned char *pixels = Caml_ba_data_val(image);
  long sum = 0, n = Caml_ba_array_val(image)->dim[0];
  caml_callback(on_header, Val_unit);
  for (long i = 64; i < n; i++)
    sum += pixels[i];
  CAMLreturn(Val_long(sum));
}
