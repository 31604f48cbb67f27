/* A thread that C made takes the runtime lock, but has not called caml_c_thread_register. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <pthread.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void *resolve_in_background(void *handler) {
#ifdef FIXED
  caml_c_thread_register();
#endif
  caml_acquire_runtime_system();
  caml_callback(*(value *)handler, Val_int(127));
  caml_release_runtime_system();
#ifdef FIXED
  caml_c_thread_unregister();
#endif
  return NULL;
}

NOINLINE value resolve_and_wait(value handler) {
  CAMLparam1(handler);
  pthread_t worker;
  caml_release_runtime_system();
  if (pthread_create(&worker, NULL, resolve_in_background, &handler) == 0)
    pthread_join(worker, NULL);
  caml_acquire_runtime_system();
  CAMLreturn(Val_unit);
}
