#include "integration/common/checker/access.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memcheck_log.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/blame.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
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
    finding->culprit = ta_culprit_in_ocaml(&finding->trace);
  }
}

/* Reads a number of Valgrind's, which has commas. */
static size_t read_number(const char *text) {
  size_t number = 0;
  for (; isdigit((unsigned char)*text) || *text == ','; text++)
    number = *text == ',' ? number : number * 10 + (size_t)(*text - '0');
  return number;
}

/* OCaml code, or a primitive of the runtime, has used a bad address outside the heap. A stub may
 * have returned that as if it were a block, or have built a block of the wrong shape. */
static void blame_result(struct ta_finding *finding, uintptr_t address) {
  enum { NEAR_FIELDS = 8, MOST_STUBS = 8 };
  if (finding->fault == TA_WRONG_SHAPE)
    finding->last_stubs = ta_recent_stubs(MOST_STUBS);
  for (intptr_t field = -1; field < NEAR_FIELDS && address % 2 == 0 && address != 0; field++) {
    const uintptr_t stub = ta_recent_returned(address - (uintptr_t)field * sizeof(ta_word));
    if (stub != 0) {
      finding->fault = TA_BAD_RESULT;
      finding->culprit = stub;
      finding->inferred = true;
      return;
    }
  }
}

/* For an access outside the heap. `more` may say "is 8 bytes inside a block of size 64 free'd". */
static void explain_outside(struct ta_finding *finding, const void *address, const char *more) {
  static const char inside[] = " bytes inside a block of size ";
  const char *offset = strstr(more, " is ");
  const char *size = strstr(more, inside);
  if (offset != NULL && size != NULL && strstr(size, "free'd") != NULL) {
    ta_blame_freed(finding, (uintptr_t)address - read_number(offset + strlen(" is ")),
                   read_number(size + strlen(inside)));
  } else if (address != NULL && ta_is_ocaml_code(finding->culprit) && ta_collector.depth == 0) {
    if (strstr(more, "not stack'd") != NULL && !ta_is_mapped(address))
      finding->fault = TA_WRONG_SHAPE;
    blame_result(finding, (uintptr_t)address);
  }
}

/* A write does no harm only in a red zone. A read does none unless what it gives is unsound. */
static bool is_survivable(enum ta_fault fault, bool writes) {
  return fault == TA_OVERFLOW ||
         (!writes && (fault == TA_MEMORY_ERROR || fault == TA_USE_WITHOUT_LOCK));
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
    finding.fault = ta_stale_fault(&finding.story);
  else if (finding.story.block != NULL)
    finding.fault = TA_OVERFLOW;
  else if (ours)
    finding.fault = ta_area_is_spent(address) ? TA_USE_AFTER_MOVE : TA_USE_AFTER_FREE;
  blame(&finding);
  if (!ours)
    explain_outside(&finding, address, more);
  else if (finding.fault == TA_USE_AFTER_MOVE || finding.fault == TA_USE_AFTER_FREE)
    ta_blame_stale(&finding, &finding.trace, false);
  void (*const found)(struct ta_finding, const char *, ...) =
      is_survivable(finding.fault, strstr(what, "write") != NULL) ? ta_found_survivable : ta_found;
  if (ours)
    found(finding, "%s at %p", what, address);
  else
    found(finding, "%s%s", what, more);
}

TA_COLD static void explain_logged_errors(void) {
  static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  static struct ta_memcheck_error error;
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

void ta_access_poll(void) {
  if (atomic_load_explicit(&ta_lock_reporters, memory_order_relaxed) != 0)
    ta_lock_await_report();
  if (ta_memcheck_has_news())
    explain_logged_errors();
}

/* A SIGSEGV that may need a report. */
struct trap {
  void *address;
  const ucontext_t *context;
  bool ours, stateless, wild; /* the results of is_protected, misses_its_state and is_wild */
};

/* The handler that ours replaced. */
static struct sigaction next_action;

static bool is_protected(const void *address) {
  return ta_area_holds(address) || ta_compaction_left(address) || ta_lock_hides(address);
}

/* OCaml 5 sets Caml_state to NULL in a thread without the lock, and neither family has a descriptor
 * for a thread that was never registered. The runtime then faults at a small address. */
static bool misses_its_state(const void *address, uintptr_t pc) {
  return (uintptr_t)address < ta_page_bytes() &&
         (ta_lock_unknown_taker() != 0 || (ta_is_runtime_code(pc) && !ta_lock_is_held()));
}

/* Whether OCaml code has used an address where there is nothing. OCaml 4 learns of a stack overflow
 * by such a fault, near the stack pointer. */
static bool is_wild(const void *address, const ucontext_t *context) {
  const uintptr_t near_bytes = 1 << 20;
  return (uintptr_t)address - ta_context_stack(context) + near_bytes > 2 * near_bytes &&
         ta_is_ocaml_code(ta_context_pc(context)) && !ta_is_mapped(address) &&
         !ta_outage_is_known(TA_OUTAGE_MAPPINGS);
}

/* The processor gives no address if the pointer is far outside the address space. */
static void report_wild(const struct trap *trap, const struct ta_trace *trace) {
  struct ta_finding finding = {
      .fault = TA_WRONG_SHAPE, .trace = *trace, .culprit = ta_culprit_in_ocaml(trace)};
  blame_result(&finding, (uintptr_t)trap->address);
  if (trap->address == NULL)
    ta_found(finding, "OCaml code followed a word that is no address");
  else
    ta_found(finding, "Invalid %s at %p, where nothing is mapped", ta_context_access(trap->context),
             trap->address);
}

static void report_stateless(const struct ta_trace *raw) {
  ta_lock_begin_report();
  const struct ta_trace trace = ta_trace_mend(raw);
  const uintptr_t taker = ta_lock_unknown_taker();
  ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK,
                               .trace = trace,
                               .culprit = taker != 0 ? taker : ta_culprit_in_c(&trace)},
           taker != 0 ? "the runtime system was acquired by a thread that the runtime does not know"
                      : "the runtime was called without the runtime system");
  ta_lock_end_report();
}

static void report_trap(void *argument) {
  const struct trap *const trap = argument;
  struct ta_trace raw = {0};
  if (trap->ours || trap->stateless || trap->wild)
    ta_trace_unwind(&raw, ta_context_pc(trap->context));
  if (trap->stateless)
    report_stateless(&raw);
  ta_access_poll();
  if (trap->wild)
    report_wild(trap, &raw);
  if (!trap->ours)
    return;
  char what[32];
  snprintf(what, sizeof what, "Invalid %s", ta_context_access(trap->context));
  ta_memcheck_mute();
  explain(trap->address, &raw, what, "");
  ta_memcheck_unmute();
  /* We get here only if the program is to go on. The instruction runs again when the handler
   * returns, so its page has to be accessible. */
  ta_protect((void *)((uintptr_t)trap->address & -ta_page_bytes()), ta_page_bytes(), true);
}

static void (*other_fault_handler)(int, siginfo_t *, void *);

void ta_access_on_other_fault(void (*handler)(int, siginfo_t *, void *)) {
  other_fault_handler = handler;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  const int saved_errno = errno;
  struct trap trap = {.address = info->si_addr, .context = context};
  if (info->si_code > 0) {
    trap.ours = is_protected(trap.address);
    trap.stateless = misses_its_state(trap.address, ta_context_pc(context));
    trap.wild = !trap.ours && is_wild(trap.address, context);
  }
  if (trap.ours || trap.stateless || trap.wild || ta_memcheck_mode == TA_MEMCHECK_LOGS)
    ta_on_spare_stack(report_trap, &trap);
  errno = saved_errno;
  if (trap.ours)
    return;
  if ((next_action.sa_flags & SA_SIGINFO) != 0) {
    next_action.sa_sigaction(number, info, context);
  } else {
    /* The signal is not ours, so restore the earlier action. A real fault recurs when we return; a
     * signal that was sent with kill has to be raised again. */
    sigaction(SIGSEGV, &next_action, NULL);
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
    next_action = current;
}
