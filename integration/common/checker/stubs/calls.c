#include "integration/common/checker/stubs/calls.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/stubs/exits.h"
#include "integration/common/checker/stubs/global_roots.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/results.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/checker/young/inline.h"
#include "integration/common/family.h"

#include <errno.h>
#include <string.h>

TA_SHARED _Noreturn void treealloc_checker_raise(caml_domain_state *state, value exception);
TA_SHARED _Noreturn void caml_raise_exception(caml_domain_state *state, value exception)
    __attribute__((weak));

/* A stub that is nested more than MOST_NESTED deep, through callbacks, goes unseen. The first
 * ALWAYS_WATCHED calls of each stub are watched, and then ever fewer. After ALWAYS_SEEN calls,
 * most calls of a [@@noalloc] stub skip the checker altogether. */
enum { MOST_NESTED = 32, EARLY = 16, ALWAYS_WATCHED = 1000, ALWAYS_SEEN = 100000 };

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

bool ta_calls_are_watched(void) {
  return depth == 0 || calls[depth - 1].watched;
}

uintptr_t ta_stub_last_below(const void *frame) {
  return depth != 0 && (frame == NULL || (const void *)calls[depth - 1].return_slot < frame)
             ? calls[depth - 1].function
             : 0;
}

/* Drops the entries of the stubs that exceptions have left inside this call. */
static const struct ta_stub_call *cut_back_to(const uintptr_t *return_slot) {
  while (calls[depth - 1].return_slot != return_slot)
    depth--;
  return &calls[depth - 1];
}

uintptr_t ta_stub_abandon(const uintptr_t *return_slot) {
  const uintptr_t return_address = cut_back_to(return_slot)->return_address;
  depth--;
  return return_address;
}

/* A cache in front of ta_stack_of_function, which every call of a stub needs. */
static ta_stack place_of(uintptr_t function) {
  enum { CACHED = 32, ALIGNMENT = 16 };
  static _Thread_local struct cached {
    uintptr_t function;
    ta_stack place;
  } cache[CACHED];
  struct cached *const entry = &cache[function / ALIGNMENT % CACHED];
  if (entry->function != function)
    *entry = (struct cached){function, ta_stack_of_function(function)};
  return entry->place;
}

static void choose_checks(struct ta_stub_call *call, uintptr_t target) {
  static struct ta_schedule schedule;
  const ta_stack place = place_of(call->function);
  const uint64_t visit = ta_schedule_visit(&schedule, place);
  if (visit > ALWAYS_SEEN && call->noalloc)
    ta_thunk_relax(target);
  call->early = visit <= EARLY;
  call->watched = ta_schedule_due(0, place, visit, ALWAYS_WATCHED);
  call->sightings = 0;
  if (call->watched) {
    ta_memcheck_mute();
    call->sightings =
        ta_sightings_start(call->function, call->caller, call->arguments, TA_ARGUMENT_REGISTERS);
    ta_memcheck_unmute();
  }
}

uintptr_t ta_stub_starts(uintptr_t target, const ta_word *arguments, uintptr_t *return_slot,
                         value *young_ptr) {
  const uintptr_t function = ta_function_of(target);
  const bool noalloc = function != target;
  /* A [@@noalloc] call leaves young_ptr in its register, and the copy in Caml_state out of date.
   * The checks and the reports read that copy. */
  if (noalloc)
    Caml_state->young_ptr = young_ptr;
  ta_exits_check(return_slot);
  while (depth > 0 && calls[depth - 1].return_slot <= return_slot)
    depth--;
  ta_roots_check_left(return_slot);
  if (depth == MOST_NESTED || ta_is_runtime_code(function))
    return function;
  ta_access_poll();
  struct ta_stub_call *call = &calls[depth++];
  call->function = function;
  call->return_slot = return_slot;
  call->return_address = *return_slot;
  call->ocaml_position = ta_ocaml_position();
  call->local_roots = Caml_state->local_roots;
  call->young_blocks = ta_young_count();
  call->caller = noalloc ? *return_slot : ta_is_native() ? ta_ocaml_return_address() : 0;
  call->root_changes = ta_global_roots_changes();
  call->collection = ta_history_latest();
  call->noalloc = noalloc;
  call->heap_was_sound = false;
  memcpy(call->arguments, arguments, sizeof call->arguments);
  ta_memcheck_define(call->arguments, sizeof call->arguments);
  choose_checks(call, target);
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

TA_COLD static void report_roots_left(const struct ta_stub_call *call) {
  ta_lock_suspect_others();
  ta_found_survivable((struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT, .culprit = call->function},
                      "the stub has returned, but its local roots are still registered");
  Caml_state->local_roots = (struct caml__roots_block *)call->local_roots;
}

static void check_return(const struct ta_stub_call *call, ta_word *result) {
  if (!ta_lock_is_held()) {
    ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK, .culprit = call->function},
             "the stub returned to OCaml without caml_acquire_runtime_system");
    return;
  }
  if (Caml_state->local_roots != call->local_roots)
    report_roots_left(call);
  if (call->watched || Is_block(*result))
    ta_result_check(call, result);
  ta_young_check_since(call->young_blocks);
  if (call->watched) {
    ta_global_roots_check(call, true);
    check_bounds_of(*result, call->function);
    for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
      check_bounds_of(call->arguments[i], call->function);
  }
  ta_barrier_stub_returns(call, *result);
  ta_inline_resume();
}

uintptr_t ta_stub_returns(ta_word *result, uintptr_t *return_slot) {
  const int saved_errno = errno;
  ta_exits_check(return_slot);
  const struct ta_stub_call *call = cut_back_to(return_slot);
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
  ta_exits_check(__builtin_dwarf_cfa());
  const struct ta_stub_call *call = ta_stub_current();
  if (call != NULL && call->noalloc)
    report_noalloc("caml_raise");
  ta_lock_require("caml_raise");
  if (call != NULL && call->watched) {
    ta_memcheck_mute();
    ta_global_roots_check(call, true);
    ta_memcheck_unmute();
  }
  ta_watch_settle();
  caml_raise_exception(state, exception);
}

TA_COLD static void report_in_finaliser(const char *name) {
  ta_found(ta_caught_in_the_act(TA_FINALISER_ALLOCATES, ta_collector.finaliser),
           "%s was called while the collector was running a finaliser", name);
}

bool ta_calls_enter_runtime(struct ta_entry entry) {
  if (ta_collector.finaliser != 0) {
    report_in_finaliser(entry.name);
    return false;
  }
  if (!ta_lock_is_held()) {
    ta_lock_require(entry.name);
    return false;
  }
  ta_exits_check(entry.frame);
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
