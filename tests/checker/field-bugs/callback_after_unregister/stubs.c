/* A thread tells the runtime that it has finished, and then makes one more callback. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <pthread.h>

#define NOINLINE __attribute__((noinline))

static void report_step(value *handler, int step) {
  caml_acquire_runtime_system();
  caml_callback(*handler, Val_int(step));
  caml_release_runtime_system();
}

static NOINLINE void *run_worker(void *handler) {
  caml_c_thread_register();
  report_step(handler, 1);
#ifdef FIXED
  report_step(handler, 2);
  caml_c_thread_unregister();
#else
  caml_c_thread_unregister();
  caml_callback(*(value *)handler, Val_int(2));
#endif
  return NULL;
}

NOINLINE value start_worker(value handler) {
  CAMLparam1(handler);
  pthread_t worker;
  caml_release_runtime_system();
  pthread_create(&worker, NULL, run_worker, &handler);
  pthread_join(worker, NULL);
  caml_acquire_runtime_system();
  CAMLreturn(Val_unit);
}
