#include "integration/common/timer/start.h"

#include "integration/common/family.h"
#include "timer/course.h"
#include "timer/culprits.h"
#include "timer/mallocs.h"
#include "timer/objects.h"
#include "timer/survival.h"

#define TEXT(number) #number
#define RELEASE_TEXT(major, minor) TEXT(major) "." TEXT(minor)

bool ta_timer_start(const struct ta_attachment *attachment, struct ta_recorded_runtime *runtime) {
  runtime->release = RELEASE_TEXT(OCAML_VERSION_MAJOR, OCAML_VERSION_MINOR);
  runtime->is_native = ta_is_native();
  if (!ta_recorder_start(attachment->folder, runtime))
    return false;
  ta_objects_start();
  ta_mallocs_start();
  return true;
}

void ta_timer_forget(void) {
  ta_culprits_forget();
  ta_course_forget();
  ta_survival_forget();
  ta_mallocs_forget();
}
