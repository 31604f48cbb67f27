#include <caml/mlvalues.h>
#include <errno.h>
#include <stddef.h>

/* Takes the place of libc's, and refuses as the kernel does for a program under mlockall. */
int madvise(void *address, size_t bytes, int advice) {
  (void)address, (void)bytes, (void)advice;
  errno = EINVAL;
  return -1;
}

value surroundings_mark_errno(value unit) {
  errno = EDOM;
  return unit;
}

value surroundings_errno_is_marked(value unit) {
  (void)unit;
  return Val_bool(errno == EDOM);
}

value surroundings_upper_address(value block) {
  return Val_long((uintnat)block >> 32);
}
