#include "integration/common/timer/start.h"

#include "integration/common/family.h"

#define TEXT(number) #number
#define RELEASE_TEXT(major, minor) TEXT(major) "." TEXT(minor)

static const struct ta_attachment *loader;

static void refuse(const char *reason) {
  loader->refuse(loader, reason);
}

const char *ta_timer_start(const struct ta_attachment *attachment,
                           struct ta_recorded_runtime *runtime) {
  loader = attachment;
  runtime->release = RELEASE_TEXT(OCAML_VERSION_MAJOR, OCAML_VERSION_MINOR);
  runtime->is_native = ta_is_native();
  return ta_recorder_start(attachment->folder, refuse, runtime);
}
