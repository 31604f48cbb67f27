#include "integration/common/checker/report.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/stacks.h"
#include "integration/common/arch/stack.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/story.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

struct ta_story ta_story_of(const void *address) {
  return ta_area_holds(address) ? ta_young_story(address) : ta_history_story(address);
}

void ta_on_spare_stack(void (*work)(void *argument), void *argument) {
  static _Alignas(16) char stack[1 << 18];
  static atomic_flag busy = ATOMIC_FLAG_INIT;
  static _Thread_local bool is_ours;
  /* This is a crash in the report itself. That stack is in use, and the process cannot go on. */
  if (is_ours)
    ta_report_failure();
  const int saved_errno = errno;
  while (atomic_flag_test_and_set(&busy))
    sched_yield();
  is_ours = true;
  ta_call_on_stack(argument, work, stack + sizeof stack);
  is_ours = false;
  atomic_flag_clear(&busy);
  errno = saved_errno;
}

struct ta_finding ta_caught_in_the_act(enum ta_fault fault, uintptr_t otherwise) {
  const struct ta_trace trace = ta_trace_here();
  const uintptr_t culprit = ta_culprit_in_c(&trace);
  return (struct ta_finding){
      .fault = fault, .trace = trace, .culprit = culprit != 0 ? culprit : otherwise};
}

__attribute__((format(printf, 3, 0))) static void complete_and_report(struct ta_finding *finding,
                                                                      bool survivable,
                                                                      const char *format,
                                                                      va_list arguments) {
  ta_lock_expose_heap();
  if (finding->trace.count == 0)
    finding->trace = ta_trace_here();
  finding->stub = ta_stub_function();
  if (survivable && ta_report_again(finding))
    return;
  char detail[2048];
  vsnprintf(detail, sizeof detail, format, arguments);
  finding->detail = detail;
  if (finding->story.block == NULL && finding->address != NULL)
    finding->story = ta_story_of(finding->address);
  finding->phase = ta_host_phase_name();
  ta_report(finding, survivable);
  finding->detail = NULL;
}

__attribute__((format(printf, 3, 0))) static void
report(struct ta_finding *finding, bool survivable, const char *format, va_list arguments) {
  const int saved_errno = errno;
  ta_memcheck_mute();
  if (!ta_is_suppressed(finding->culprit) && !ta_is_suppressed(ta_stub_function()))
    complete_and_report(finding, survivable, format, arguments);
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
