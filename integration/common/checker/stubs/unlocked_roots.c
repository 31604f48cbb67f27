#include "integration/common/checker/stubs/unlocked_roots.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/family.h"

#include <pthread.h>

enum { NEAR_BYTES = 64 << 10 };

/* The newest local roots, and where the program released the lock. It is `pending` until the
 * thread has the lock back. */
static _Thread_local struct {
  struct caml__roots_block *roots;
  ta_stack site;
  bool ever, pending, in_stub;
} release;

/* The latest time that the program took the lock, and the newest local roots then. */
static _Thread_local struct {
  struct ta_entry entry;
  uint64_t stub_call;
  struct caml__roots_block *roots;
} acquisition;

/* It is in the threads library, which a program may lack. */
extern TA_SHARED __attribute__((weak)) int caml_c_thread_unregister(void);

void ta_unlocked_roots_release(ta_stack site) {
  release.roots = Caml_state->local_roots;
  release.site = site;
  release.ever = release.pending = true;
  release.in_stub = ta_stub_current() != NULL;
}

void ta_unlocked_roots_forget(void) {
  release.pending = false;
}

TA_COLD static void report_registered(const struct caml__roots_block *roots) {
  ta_lock_begin_report();
  const uintptr_t owner = ta_trace_owner_of(roots);
  ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK,
                               .culprit = owner != 0 ? owner : ta_stub_function()},
           "local roots were registered before the runtime system was acquired");
  ta_lock_end_report();
}

TA_COLD static void report_dropped(void) {
  ta_lock_begin_report();
  ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK,
                               .culprit = ta_culprit_in_c_at(release.site),
                               .cause_heading = "released at",
                               .cause = ta_stack_trace(release.site)},
           "a function released the runtime system, and only then dropped its local roots");
  ta_lock_end_report();
}

/* Whether `roots` are in one of this thread's live frames, near `frame`. The descriptor of any
 * thread but the first is at the top of its stack. */
static bool is_in_own_frames(const void *roots, const void *frame) {
  const uintptr_t above = (uintptr_t)roots - (uintptr_t)frame;
  return above < NEAR_BYTES && above < (uintptr_t)pthread_self() - (uintptr_t)frame;
}

/* Another thread may be running, so the list may be its own. But no other thread can have made it
 * start in our stack. */
void ta_unlocked_roots_before_acquire(struct ta_entry entry) {
  const caml_domain_state *state = ta_domain_state();
  /* A thread that is new to the runtime has no roots of its own yet. */
  const bool is_new = !release.ever && !ta_lock_is_held();
  if (state == NULL || (!is_new && (!release.pending || release.site == TA_NO_STACK)))
    return;
  const struct caml__roots_block *roots = __atomic_load_n(&state->local_roots, __ATOMIC_RELAXED);
  if (roots == release.roots || !is_in_own_frames(roots, entry.frame))
    return;
  if (release.roots == NULL || roots < release.roots)
    report_registered(roots);
  else
    report_dropped();
  release.pending = false;
}

/* The threads library restores the list that the thread released the lock with. If roots were
 * dropped since, they are back now, in a frame that is gone or that a new call of the same function
 * has taken over. */
void ta_unlocked_roots_after_acquire(struct ta_entry entry) {
  struct caml__roots_block *const roots = Caml_state->local_roots;
  const struct ta_stub_call *call = ta_stub_current();
  const uint64_t stub_call = call == NULL ? 0 : call->number + 1;
  /* One call at one depth takes the lock again, but more roots are registered than last time. */
  const bool taken_over = entry.caller == acquisition.entry.caller &&
                          entry.frame == acquisition.entry.frame &&
                          stub_call == acquisition.stub_call && roots != NULL &&
                          (acquisition.roots == NULL || roots < acquisition.roots) &&
                          ta_trace_is_one_function(ta_trace_owner_of(roots), entry.caller);
  if (release.pending && release.site != TA_NO_STACK) {
    const bool gone =
        roots != NULL &&
        ((const void *)roots < entry.frame ||
         (!release.in_stub &&
          ta_trace_is_one_function(entry.caller, (uintptr_t)caml_c_thread_unregister)));
    if (roots != release.roots && is_in_own_frames(roots, entry.frame) &&
        (release.roots == NULL || roots < release.roots))
      report_registered(roots);
    else if (roots != release.roots || gone || taken_over)
      report_dropped();
  }
  release.pending = false;
  acquisition.entry = entry;
  acquisition.stub_call = stub_call;
  acquisition.roots = roots;
}

/* A thread may be cancelled in a stub's blocking section, with that stub's roots registered. */
void ta_unlocked_roots_thread_ends(void) {
  if (release.pending && release.site != TA_NO_STACK && release.roots != NULL && !release.in_stub)
    report_dropped();
}
