#include "integration/common/checker/stubs/calls.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

#include <errno.h>
#include <string.h>

TA_SHARED _Noreturn void treealloc_checker_raise(caml_domain_state *state, value exception);
TA_SHARED _Noreturn void caml_raise_exception(caml_domain_state *state, value exception)
    __attribute__((weak));

/* A stub that is nested more than MOST_NESTED deep, through callbacks, goes unseen. The first
 * ALWAYS_WATCHED calls of each stub are watched, and then ever fewer. After ALWAYS_SEEN calls,
 * most calls of a [@@noalloc] stub skip the checker altogether. */
enum { MOST_NESTED = 32, ALWAYS_WATCHED = 1000, ALWAYS_SEEN = 100000 };

/* This thread's stubs that have not returned, outermost first. A stub that raises an exception
 * never returns, so its entry stays until a later call finds that the stack has been cut back
 * past it. */
static _Thread_local struct ta_stub_call calls[MOST_NESTED];
static _Thread_local size_t depth;

const struct ta_stub_call *ta_stub_current(void) {
  if (depth != 0 && !ta_lock_is_held())
    return &calls[depth - 1];
  for (size_t i = depth; i-- > 0;)
    if (calls[i].ocaml_position == ta_ocaml_position() &&
        *calls[i].return_slot == (uintptr_t)ta_stub_return)
      return &calls[i];
  return NULL;
}

uintptr_t ta_stub_function(void) {
  const struct ta_stub_call *call = ta_stub_current();
  return call == NULL ? 0 : call->function;
}

static bool is_watched(uintptr_t target) {
  static struct ta_schedule schedule;
  const ta_stack place = ta_stack_of_function(ta_function_of(target));
  const uint64_t visit = ta_schedule_visit(&schedule, place);
  if (visit > ALWAYS_SEEN && ta_function_of(target) != target)
    ta_thunk_relax(target);
  return ta_schedule_due(0, place, visit, ALWAYS_WATCHED);
}

uintptr_t ta_stub_starts(uintptr_t target, const ta_word *arguments, uintptr_t *return_slot,
                         value *young_ptr) {
  const uintptr_t function = ta_function_of(target);
  const bool noalloc = function != target;
  /* A [@@noalloc] call leaves young_ptr in its register, and the copy in Caml_state out of date.
   * The checks and the reports read that copy. */
  if (noalloc)
    Caml_state->young_ptr = young_ptr;
  while (depth > 0 && calls[depth - 1].return_slot <= return_slot)
    depth--;
  ta_roots_check_left(return_slot);
  if (depth == MOST_NESTED || ta_is_runtime_code(function))
    return function;
  ta_access_poll();
  struct ta_stub_call *call = &calls[depth++];
  *call = (struct ta_stub_call){.function = function,
                                .return_slot = return_slot,
                                .return_address = *return_slot,
                                .ocaml_position = ta_ocaml_position(),
                                .local_roots = Caml_state->local_roots,
                                .young_blocks = ta_young_count(),
                                .noalloc = noalloc,
                                .watched = is_watched(target)};
  memcpy(call->arguments, arguments, sizeof call->arguments);
  ta_memcheck_define(call->arguments, sizeof call->arguments);
  *return_slot = (uintptr_t)ta_stub_return;
  ta_barrier_stub_starts(call);
  return function;
}

static void check_bounds_of(ta_word word, uintptr_t suspect) {
  ta_word *block = ta_major_block_of_value(word);
  if (block != NULL)
    ta_major_check_block(block, suspect);
  else
    ta_young_check_value(word, suspect);
}

static void check_return(const struct ta_stub_call *call, ta_word result) {
  if (!ta_lock_is_held()) {
    ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK, .culprit = call->function},
             "the stub returned to OCaml without caml_acquire_runtime_system");
    return;
  }
  if (Caml_state->local_roots != call->local_roots) {
    ta_found((struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT, .culprit = call->function},
             "the stub has returned, but its local roots are still registered");
    Caml_state->local_roots = (struct caml__roots_block *)call->local_roots;
  }
  /* A native stub may return an unboxed float, and then the result register holds any bits. So a
   * stale result is only noted, to name the culprit if the value is used later. */
  if (!ta_is_stale(result)) {
    ta_young_check_result(result);
  } else if (ta_is_native()) {
    ta_checker.stale_result = result;
    ta_checker.stale_result_of = call->function;
  } else {
    ta_report_stale(result, call->function, "was returned");
  }
  if (!ta_is_native() && ta_is_naked(result))
    ta_found((struct ta_finding){.fault = TA_NAKED_POINTER, .culprit = call->function},
             "the stub returned %p, which is no value", (const void *)result);
  ta_young_check_since(call->young_blocks);
  if (call->watched) {
    check_bounds_of(result, call->function);
    for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
      check_bounds_of(call->arguments[i], call->function);
  }
  ta_barrier_stub_returns(call, result);
}

uintptr_t ta_stub_returns(ta_word result, uintptr_t *return_slot) {
  const int saved_errno = errno;
  while (calls[depth - 1].return_slot != return_slot)
    depth--;
  const struct ta_stub_call *call = &calls[depth - 1];
  /* Returning has popped the return address. Put it back, so that ta_stub_current and the unwinder
   * still find this stub while it is being checked. */
  *return_slot = (uintptr_t)ta_stub_return;
  ta_access_poll();
  ta_memcheck_mute();
  check_return(call, result);
  ta_memcheck_unmute();
  depth--;
  errno = saved_errno;
  return call->return_address;
}

static bool is_in_noalloc_call(void) {
  const struct ta_stub_call *call = ta_stub_current();
  return call != NULL ? call->noalloc : ta_host_entered_as_noalloc();
}

/* If the call was not redirected to a thunk, and a tail call has removed the stub's frame, the
 * stub is found as the target of the call instruction in the OCaml caller. */
TA_COLD static void report_noalloc(const char *name) {
  struct ta_finding finding = ta_caught_in_the_act(TA_NOALLOC_ALLOCATES, ta_stub_function());
  const uintptr_t caller = ta_culprit_of(&finding.trace);
  if (finding.culprit == 0 && caller != 0)
    finding.culprit = ta_call_target(caller);
  ta_found(finding, "%s was called by a function that OCaml entered as [@@noalloc]", name);
}

/* In native code, caml_raise calls this for every exception that C code raises. */
void treealloc_checker_raise(caml_domain_state *state, value exception) {
  const struct ta_stub_call *call = ta_stub_current();
  if (call != NULL && call->noalloc)
    report_noalloc("caml_raise");
  ta_lock_require("caml_raise");
  ta_watch_settle();
  caml_raise_exception(state, exception);
}

TA_COLD static void report_call(enum ta_fault fault, uintptr_t otherwise, const char *name,
                                const char *when) {
  ta_found(ta_caught_in_the_act(fault, otherwise), "%s was called %s", name, when);
}

bool ta_calls_enter_runtime(struct ta_entry entry) {
  if (ta_collector.finaliser != 0) {
    report_call(TA_FINALISER_ALLOCATES, ta_collector.finaliser, entry.name,
                "while the collector was running a finaliser");
    return false;
  }
  if (!ta_lock_is_held()) {
    report_call(TA_USE_WITHOUT_LOCK, ta_stub_function(), entry.name, "without the runtime system");
    return false;
  }
  /* Gc.Memprof allocates its call stacks even during a collection, which is no fault of a stub. */
  if (ta_collector.depth != 0)
    return false;
  if (is_in_noalloc_call()) {
    report_noalloc(entry.name);
    return false;
  }
  if (ta_stub_current() == NULL &&
      (ta_is_runtime_code(entry.caller) || ta_is_ocaml_code(entry.caller)))
    return false;
  ta_access_poll();
  ta_roots_check_left(entry.frame);
  return true;
}
