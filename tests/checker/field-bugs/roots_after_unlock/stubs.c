/* A callback from C releases the runtime lock, and only then drops its local roots. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void deliver_tick(const value *handler) {
  caml_acquire_runtime_system();
  CAMLparam0();
  CAMLlocal1(text);
  text = caml_copy_string("tick");
  caml_callback(*handler, text);
#ifdef FIXED
  CAMLdrop;
  caml_release_runtime_system();
#else
  caml_release_runtime_system();
  CAMLreturn0;
#endif
}

NOINLINE value run_event_loop(value count, value handler) {
  CAMLparam1(handler);
  caml_release_runtime_system();
  for (long i = 0; i < Long_val(count); i++)
    deliver_tick(&handler);
  caml_acquire_runtime_system();
  CAMLreturn(Val_unit);
}
