#include "command/base/home.h"

#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

char *ta_home_path(const char *relative) {
  char command[PATH_MAX];
  if (realpath("/proc/self/exe", command) == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot find my own place by /proc/self/exe: %s", strerror(errno));
  const char *const home = dirname(dirname(command));
  return ta_format("%s/%s", strcmp(home, "/") == 0 ? "" : home, relative);
}
