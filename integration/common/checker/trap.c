#include "integration/common/checker/trap.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"

#include <errno.h>
#include <stdio.h>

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
  ta_access_blame_result(&finding, (uintptr_t)trap->address);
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
  ta_access_explain(trap->address, &raw, what, "");
  ta_memcheck_unmute();
  /* We get here only if the program is to go on. The instruction runs again when the handler
   * returns, so its page has to be accessible. */
  ta_protect((void *)((uintptr_t)trap->address & -ta_page_bytes()), ta_page_bytes(), true);
}

static void (*other_fault_handler)(int, siginfo_t *, void *);

void ta_trap_on_other_fault(void (*handler)(int, siginfo_t *, void *)) {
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

void ta_trap_install(void) {
  struct sigaction ours = {.sa_sigaction = on_fault,
                           .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  struct sigaction current;
  sigaction(SIGSEGV, &ours, &current);
  if (current.sa_sigaction != on_fault)
    next_action = current;
}
