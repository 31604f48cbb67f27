/* A library tells the binding to drop its handler, from a loop that runs without the lock. */
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void drop_handler(value *handler) {
#ifdef FIXED
  caml_acquire_runtime_system();
  caml_remove_generational_global_root(handler);
  caml_release_runtime_system();
#else
  caml_remove_generational_global_root(handler);
#endif
  free(handler);
}

NOINLINE value run_source(value closure) {
  value *handler = malloc(sizeof *handler);
  *handler = closure;
  caml_register_generational_global_root(handler);
  caml_callback(*handler, Val_unit);
  caml_release_runtime_system();
  drop_handler(handler);
  caml_acquire_runtime_system();
  return Val_unit;
}
