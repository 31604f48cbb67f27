#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { CHUNK = 64 };

NOINLINE value send_to_sink(value text) {
  CAMLparam1(text);
  int ends[2];
  if (pipe(ends) != 0)
    caml_failwith("pipe");
#ifdef FIXED
  char copy[CHUNK];
  memcpy(copy, String_val(text), CHUNK);
#endif
  caml_release_runtime_system();
#ifdef FIXED
  const ssize_t sent = write(ends[1], copy, CHUNK);
#else
  const ssize_t sent = write(ends[1], String_val(text), CHUNK); /* BUG: the kernel reads it */
#endif
  caml_acquire_runtime_system();
  close(ends[0]);
  close(ends[1]);
  CAMLreturn(Val_long(sent));
}
