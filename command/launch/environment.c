#include "command/launch/environment.h"

#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void ta_environment_set(const char *name, const char *text) {
  if ((text == NULL ? unsetenv(name) : setenv(name, text, 1)) != 0)
    ta_fail(TA_EXIT_FAILURE, "cannot set %s: %s", name, strerror(errno));
}

void ta_environment_append(const char *name, const char *separator, const char *item) {
  const char *const before = getenv(name);
  char *list = ta_format("%s", before == NULL ? "" : before);
  ta_append(&list, separator, item);
  ta_environment_set(name, list);
  free(list);
}
