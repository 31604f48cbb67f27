#include <caml/fail.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <unistd.h>

value wait_or_fail(value unit) {
  caml_release_runtime_system();
  const int failed = fsync(-1);
#ifdef FIXED
  caml_acquire_runtime_system();
#endif
  if (failed != 0)
    caml_failwith("no such file"); /* BUG: the lock has to be taken first */
#ifndef FIXED
  caml_acquire_runtime_system();
#endif
  return unit;
}
