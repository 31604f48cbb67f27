#include "integration/common/timer/start.h"

#include "integration/common/family.h"

#define TEXT(number) #number
#define RELEASE_TEXT(major, minor) TEXT(major) "." TEXT(minor)

bool ta_timer_start(const struct ta_attachment *attachment, struct ta_recorded_runtime *runtime) {
  runtime->release = RELEASE_TEXT(OCAML_VERSION_MAJOR, OCAML_VERSION_MINOR);
  runtime->is_native = ta_is_native();
  return ta_recorder_start(attachment->folder, runtime);
}
