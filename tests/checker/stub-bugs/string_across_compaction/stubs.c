#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value sum_after_progress(value page, value progress) {
  CAMLparam2(page, progress);
#ifdef FIXED
  caml_callback(progress, Val_unit);
  const unsigned char *bytes = Bytes_val(page);
#else
  const unsigned char *bytes = Bytes_val(page); /* BUG: an old block can move too */
  caml_callback(progress, Val_unit);
#endif
  long sum = 0;
  for (size_t i = 0; i < caml_string_length(page); i++)
    sum += bytes[i];
  CAMLreturn(Val_long(sum));
}
