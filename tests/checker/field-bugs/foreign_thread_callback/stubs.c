/* The C library's own thread calls OCaml, with neither caml_c_thread_register nor the
   runtime lock. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <pthread.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

/* The C library: a thread of its own asks for each period of sound. */
static pthread_t mixer;
static int (*request_period)(int);
static long frames_played;

static void *mixer_loop(void *unused) {
  for (int period = 0; period < 12; period++) {
    usleep(500);
    frames_played += request_period(period);
  }
  return unused;
}

static value synthesiser = Val_unit;

static NOINLINE int fill_audio_period(int period) {
#ifdef FIXED
  caml_c_thread_register();
  caml_acquire_runtime_system();
#endif
  int frames = Int_val(caml_callback(synthesiser, Val_int(period)));
#ifdef FIXED
  caml_release_runtime_system();
  caml_c_thread_unregister();
#endif
  return frames;
}

NOINLINE value open_audio_device(value callback) {
  synthesiser = callback;
  caml_register_generational_global_root(&synthesiser);
  request_period = fill_audio_period;
  pthread_create(&mixer, NULL, mixer_loop, NULL);
  return Val_unit;
}

NOINLINE value close_audio_device(value unit) {
  (void)unit;
  caml_release_runtime_system();
  pthread_join(mixer, NULL);
  caml_acquire_runtime_system();
  caml_remove_generational_global_root(&synthesiser);
  return Val_unit;
}
