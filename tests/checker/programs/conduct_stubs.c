/* The faults of conduct.ml. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/mlvalues.h>
#include <linux/sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAJOR_WOSIZE = 300 };

value conduct_overflow(value unit) {
  const value row = caml_alloc_tuple(MAJOR_WOSIZE);
  Field(row, MAJOR_WOSIZE + 1) = unit;
  return unit;
}

value conduct_misread(value unit) {
  const value row = caml_alloc_tuple(MAJOR_WOSIZE);
  return Val_bool(Field(row, MAJOR_WOSIZE) == unit);
}

/* By the bare system call, which no runtime can intercept. */
value conduct_misread_and_vanish(value unit) {
  const value row = caml_alloc_tuple(MAJOR_WOSIZE);
  return Val_long(syscall(SYS_exit_group, Field(row, MAJOR_WOSIZE) == unit));
}

/* The next child of this process will be pid 1 of a new namespace. */
value conduct_unshare_pids(value unit) {
  if (syscall(SYS_unshare, CLONE_NEWPID) != 0)
    abort();
  return unit;
}
