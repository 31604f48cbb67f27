#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { CHUNK = 64 };

NOINLINE value fill_from_device(value buffer) {
  CAMLparam1(buffer);
  const int device = open("/dev/zero", O_RDONLY);
  if (device < 0)
    caml_failwith("open");
  caml_release_runtime_system();
#ifdef FIXED
  char copy[CHUNK] = {0};
  const ssize_t received = read(device, copy, CHUNK);
#else
  const ssize_t received = read(device, Bytes_val(buffer), CHUNK); /* BUG: the kernel writes it */
#endif
  caml_acquire_runtime_system();
#ifdef FIXED
  memcpy(Bytes_val(buffer), copy, CHUNK);
#endif
  close(device);
  CAMLreturn(Val_long(received));
}
