/* A handler takes the runtime lock, but this caller never released it. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void log_message(const value *handler) {
  caml_acquire_runtime_system();
  caml_callback(*handler, Val_int(2));
  caml_release_runtime_system();
}

NOINLINE value flush_log(value handler) {
  CAMLparam1(handler);
#ifdef FIXED
  caml_release_runtime_system();
#endif
  log_message(&handler);
#ifdef FIXED
  caml_acquire_runtime_system();
#endif
  CAMLreturn(Val_unit);
}
