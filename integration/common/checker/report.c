#include "integration/common/checker/report.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/stacks.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/story.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct ta_story ta_story_of(const void *address) {
  return ta_area_holds(address) ? ta_young_story(address) : ta_history_story(address);
}

struct ta_finding ta_caught_in_the_act(enum ta_fault fault, uintptr_t otherwise) {
  const struct ta_trace trace = ta_trace_here();
  const uintptr_t culprit = ta_culprit_in_c(&trace);
  return (struct ta_finding){
      .fault = fault, .trace = trace, .culprit = culprit != 0 ? culprit : otherwise};
}

__attribute__((format(printf, 3, 0))) static void
report(struct ta_finding *finding, bool survivable, const char *format, va_list arguments) {
  const int saved_errno = errno;
  ta_memcheck_mute();
  if (!ta_is_suppressed(finding->culprit) && !ta_is_suppressed(ta_stub_function())) {
    ta_lock_expose_heap();
    char detail[2048];
    vsnprintf(detail, sizeof detail, format, arguments);
    finding->detail = detail;
    if (finding->trace.count == 0)
      finding->trace = ta_trace_here();
    if (finding->story.block == NULL && finding->address != NULL)
      finding->story = ta_story_of(finding->address);
    finding->phase = ta_host_phase_name();
    ta_report(finding, survivable);
  }
  ta_memcheck_unmute();
  errno = saved_errno;
}

void ta_found(struct ta_finding finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(&finding, false, format, arguments);
  va_end(arguments);
}

void ta_found_survivable(struct ta_finding finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(&finding, true, format, arguments);
  va_end(arguments);
}
