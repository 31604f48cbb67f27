#include "integration/common/checker/stubs/exits.h"

#include "checker/finding.h"
#include "checker/stacks.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/trace.h"

#include <dlfcn.h>
#include <stdlib.h>

_Thread_local const struct ta_callback_mark *ta_open_callback;

/* The runtime's record of the OCaml stack describes frames that are gone, so the trace must not be
 * made from it. */
void ta_exits_report_jump(void) {
  const uintptr_t jumper = ta_stub_last_below(ta_open_callback);
  ta_open_callback = NULL;
  struct ta_finding finding = {.fault = TA_NON_LOCAL_EXIT, .trace = ta_trace_c_frames()};
  finding.culprit = jumper != 0 ? jumper : ta_stub_last_below(NULL);
  finding.inferred = true;
  if (finding.trace.count == 0)
    ta_trace_add(&finding.trace, finding.culprit);
  ta_found(finding, "a callback has not returned, but its caller is running again: a longjmp or a "
                    "C++ exception has crossed its OCaml frames");
}

/* The unwinder first searches for a handler, with the stack intact, and then unwinds to it. We pose
 * as a handler, because it cannot see past ta_stub_return. The end of a thread is no fault. */
_Unwind_Reason_Code ta_stub_unwinds(int version, _Unwind_Action actions,
                                    _Unwind_Exception_Class language,
                                    struct _Unwind_Exception *exception,
                                    struct _Unwind_Context *frame) {
  (void)version, (void)language;
  if ((actions & _UA_FORCE_UNWIND) != 0 || !ta_trace_can_throw())
    return _URC_CONTINUE_UNWIND;
  if ((actions & _UA_SEARCH_PHASE) != 0) {
    ta_found((struct ta_finding){.fault = TA_NON_LOCAL_EXIT, .culprit = ta_stub_function()},
             "a C++ exception is leaving the stub, for the OCaml code that called it");
    return _URC_HANDLER_FOUND;
  }
  ta_trace_resume_at(frame, (uintptr_t)ta_stub_rethrow, exception);
  return _URC_INSTALL_CONTEXT;
}

/* If nothing catches the exception, this does what `throw` does then. */
void ta_stub_throws_on(struct _Unwind_Exception *exception, uintptr_t *return_slot) {
  *(volatile uintptr_t *)return_slot = ta_stub_abandon(return_slot);
  ta_open_callback = NULL;
  ta_trace_throw(exception);
  void *(*const begin_catch)(void *) = (void *(*)(void *))dlsym(RTLD_DEFAULT, "__cxa_begin_catch");
  void (*const terminate)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "_ZSt9terminatev");
  if (begin_catch != NULL && terminate != NULL) {
    begin_catch(exception);
    terminate();
  }
  abort();
}
