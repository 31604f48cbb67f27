#include "integration/common/checker/access.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memcheck_log.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* Chooses the culprit of a bad access, which is normally the C function that made it. If OCaml
 * code or the collector made it, some C function left a stale value for them earlier. We then
 * blame the stub that returned that value; or else the C function that was running when the
 * block was moved or freed; or else the one that allocated the block. */
static void blame(struct ta_finding *finding) {
  finding->culprit = ta_culprit_in_c(&finding->trace);
  if (finding->story.fate != NULL &&
      (ta_word)Val_hp(finding->story.block) == ta_checker.stale_result &&
      (finding->culprit == 0 || ta_collector.depth != 0)) {
    finding->culprit = ta_checker.stale_result_of;
  } else if (finding->culprit == 0 && finding->story.fate != NULL) {
    finding->culprit = ta_culprit_in_c_at(finding->story.collection.stack);
    if (finding->culprit == 0)
      finding->culprit = ta_culprit_in_c_at(finding->story.born);
    finding->inferred = true;
  } else if (finding->culprit == 0) {
    finding->culprit = ta_culprit_of(&finding->trace);
  }
}

static enum ta_fault fault_after(const struct ta_story *story) {
  return strcmp(story->fate, "moved") == 0 ? TA_USE_AFTER_MOVE : TA_USE_AFTER_FREE;
}

/* Works out the kind of fault from the history of `address`, and reports it. `what` names the
 * access, and `more` is the rest of Valgrind's message, which is shown only for memory that is not
 * ours. */
static void explain(const void *address, const struct ta_trace *raw, const char *what,
                    const char *more) {
  const bool in_heap = address != NULL && (ta_area_holds(address) || ta_major_holds(address));
  const bool unlocked = ta_lock_expose_heap() && in_heap;
  struct ta_finding finding = {
      .fault = TA_MEMORY_ERROR, .address = address, .trace = ta_trace_mend(raw)};
  const bool ours = in_heap || ta_compaction_left(address);
  if (ours)
    finding.story = ta_story_of(address);
  else
    finding.address = NULL;

  if (ours && !ta_lock_is_held() && (unlocked || finding.story.fate != NULL))
    finding.fault = TA_USE_WITHOUT_LOCK;
  else if (finding.story.fate != NULL)
    finding.fault = fault_after(&finding.story);
  else if (finding.story.block != NULL)
    finding.fault = TA_OVERFLOW;
  else if (ours)
    finding.fault = ta_area_is_spent(address) ? TA_USE_AFTER_MOVE : TA_USE_AFTER_FREE;
  blame(&finding);
  if (ours)
    ta_found(finding, "%s at %p", what, address);
  else
    ta_found(finding, "%s%s", what, more);
}

bool ta_is_stale(ta_word word) {
  return word % sizeof word == 0 && word != 0 &&
         (ta_area_is_spent((void *)word) || ta_compaction_left((void *)word) ||
          ta_history_state((ta_word *)word - 1) == TA_IN_QUARANTINE);
}

void ta_report_stale(ta_word word, uintptr_t culprit, const char *how) {
  ta_memcheck_mute();
  const struct ta_story story = ta_story_of((void *)word);
  ta_memcheck_unmute();
  ta_found(
      (struct ta_finding){.fault = story.fate == NULL ? TA_USE_AFTER_MOVE : fault_after(&story),
                          .address = (void *)word,
                          .story = story,
                          .culprit = culprit},
      "the stale value %p %s", (void *)word, how);
}

void ta_access_poll(void) {
  static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  static struct ta_memcheck_error error;
  if (!ta_memcheck_has_news())
    return;
  const int saved_errno = errno;
  pthread_mutex_lock(&mutex);
  while (ta_memcheck_next_error(&error)) {
    ta_memcheck_mute();
    /* For a use of undefined bytes Valgrind may give an address too. That address is valid, so it
     * must not be explained as an overflow or a stale pointer. */
    const bool undefined = strstr(error.what, "ninitialised") != NULL;
    explain(undefined ? NULL : error.address, &error.trace, error.what, error.rest);
    ta_memcheck_unmute();
  }
  pthread_mutex_unlock(&mutex);
  errno = saved_errno;
}

/* The fault that is being reported. The runtime's signal stack is too small for writing a
 * report, so the handler switches to `stack`. `busy` admits one thread at a time, `next` is the
 * handler that ours replaced, and `stateless` is the result of misses_its_state. */
static struct {
  atomic_flag busy;
  struct sigaction next;
  ucontext_t handler, reporter;
  void *address;
  const char *access;
  bool stateless;
  struct ta_trace trace;
  _Alignas(16) char stack[1 << 18];
} trap = {.busy = ATOMIC_FLAG_INIT};

static bool is_protected(const void *address) {
  return ta_area_holds(address) || ta_compaction_left(address) || ta_lock_hides(address);
}

/* OCaml 5 sets Caml_state to NULL in a thread that releases the lock. If a stub then calls the
 * runtime, the runtime faults at a small address, which this recognises. */
static bool misses_its_state(const void *address, uintptr_t pc) {
  return (uintptr_t)address < sizeof(caml_domain_state) && ta_is_runtime_code(pc) &&
         ta_lock_is_released_by_stub();
}

static void report_trap(void) {
  const bool ours = is_protected(trap.address);
  if (trap.stateless) {
    const struct ta_trace trace = ta_trace_mend(&trap.trace);
    ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK,
                                 .trace = trace,
                                 .culprit = ta_culprit_in_c(&trace)},
             "the runtime was called without the runtime system");
  }
  ta_access_poll();
  if (!ours)
    return;
  char what[32];
  snprintf(what, sizeof what, "Invalid %s", trap.access);
  ta_memcheck_mute();
  explain(trap.address, &trap.trace, what, "");
  ta_memcheck_unmute();
  /* We get here only if the finding was suppressed. The instruction runs again when the handler
   * returns, so its page has to be accessible. */
  ta_protect((void *)((uintptr_t)trap.address & -ta_page_bytes()), ta_page_bytes(), true);
}

static void (*other_fault_handler)(int, siginfo_t *, void *);

void ta_access_on_other_fault(void (*handler)(int, siginfo_t *, void *)) {
  other_fault_handler = handler;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  const bool ours = info->si_code > 0 && is_protected(info->si_addr);
  const bool stateless =
      info->si_code > 0 && misses_its_state(info->si_addr, ta_context_pc(context));
  if (ours || stateless || ta_memcheck_mode == TA_MEMCHECK_LOGS) {
    const int saved_errno = errno;
    while (atomic_flag_test_and_set(&trap.busy))
      sched_yield();
    trap.address = ours ? info->si_addr : NULL;
    trap.access = ta_context_access(context);
    trap.stateless = stateless;
    if (ours || stateless)
      ta_trace_unwind(&trap.trace, ta_context_pc(context));
    getcontext(&trap.reporter);
    trap.reporter.uc_stack = (stack_t){.ss_sp = trap.stack, .ss_size = sizeof trap.stack};
    trap.reporter.uc_link = &trap.handler;
    makecontext(&trap.reporter, report_trap, 0);
    swapcontext(&trap.handler, &trap.reporter);
    atomic_flag_clear(&trap.busy);
    errno = saved_errno;
  }
  if (ours)
    return;
  if ((trap.next.sa_flags & SA_SIGINFO) != 0) {
    trap.next.sa_sigaction(number, info, context);
  } else {
    /* The signal is not ours, so restore the earlier action. A real fault recurs when we return; a
     * signal that was sent with kill has to be raised again. */
    sigaction(SIGSEGV, &trap.next, NULL);
    if (info->si_code <= 0)
      raise(SIGSEGV);
  }
  if (other_fault_handler != NULL)
    other_fault_handler(number, info, context);
}

void ta_access_trap(void) {
  struct sigaction ours = {.sa_sigaction = on_fault,
                           .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  struct sigaction current;
  sigaction(SIGSEGV, &ours, &current);
  if (current.sa_sigaction != on_fault)
    trap.next = current;
}
