#include "command/heap/control.h"

#include "command/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

struct ta_control *ta_control_open(const char *prefix) {
  char *const path = ta_format("%s" TA_CONTROL_SUFFIX, prefix);
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  free(path);
  if (file < 0)
    return NULL;
  struct ta_control first;
  errno = EPROTO;
  void *const page =
      read(file, &first, sizeof first) == sizeof first && first.magic == TA_CONTROL_MAGIC
          ? mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
          : MAP_FAILED;
  close(file);
  return page == MAP_FAILED ? NULL : page;
}

void ta_control_close(struct ta_control *control) {
  if (control != NULL)
    munmap(control, sizeof *control);
}
