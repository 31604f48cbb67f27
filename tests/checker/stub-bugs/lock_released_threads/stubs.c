#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK = 64 };

value receive_into(value file, value buffer) {
  CAMLparam1(buffer);
  char copy[CHUNK];
  caml_release_runtime_system();
#ifdef FIXED
  const ssize_t bytes = read(Int_val(file), copy, sizeof copy);
#else
  const ssize_t bytes = read(Int_val(file), Bytes_val(buffer), sizeof copy); /* BUG: it may move */
#endif
  caml_acquire_runtime_system();
#ifdef FIXED
  memcpy(Bytes_val(buffer), copy, bytes > 0 ? (size_t)bytes : 0);
#endif
  CAMLreturn(Val_long(bytes));
}
