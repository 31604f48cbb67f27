#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <unistd.h>

enum { CHUNK = 64 };

value link_target(value buffer) {
  CAMLparam1(buffer);
#ifdef FIXED
  char path[CHUNK];
#else
  char *path = (char *)Bytes_val(buffer); /* BUG: the kernel writes it without the lock */
#endif
  caml_release_runtime_system();
  const ssize_t bytes = readlink("/proc/self/cwd", path, CHUNK);
  const int is_there = access("/", F_OK) == 0; /* a later success must not hide the failure */
  caml_acquire_runtime_system();
  CAMLreturn(Val_bool(bytes > 0 && is_there));
}
