/* A library reports errors by longjmp, from a stub that a callback called to the outer stub. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <setjmp.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf on_error;

NOINLINE value reject_chunk(value unit) {
  (void)unit;
#ifdef FIXED
  caml_failwith("bad chunk");
#else
  longjmp(on_error, 1);
#endif
}

NOINLINE value decode_image(value on_chunk) {
  CAMLparam1(on_chunk);
  if (setjmp(on_error) != 0)
    caml_failwith("bad chunk");
  for (int chunk = 0; chunk < 4; chunk++)
    caml_callback(on_chunk, Val_int(chunk));
  CAMLreturn(Val_unit);
}
