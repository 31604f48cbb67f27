#include "integration/common/checker/crash.h"

#include "checker/finding.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/trap.h"

#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const struct crash_signal {
  int number;
  const char *name;
} crash_signals[] = {{SIGSEGV, "SIGSEGV, a segmentation fault"},
                     {SIGBUS, "SIGBUS, a bus error"},
                     {SIGILL, "SIGILL, an illegal instruction"},
                     {SIGFPE, "SIGFPE, an arithmetic fault"},
                     {SIGABRT, "SIGABRT, from abort or a fatal error"}};

struct crash {
  const siginfo_t *info;
  uintptr_t pc;
};

static const char *name_of(int number) {
  const struct crash_signal *entry = crash_signals;
  while (entry->number != number)
    entry++;
  return entry->name;
}

/* Set in the thread that reads a crashed stack, while it does. */
static _Thread_local sigjmp_buf *way_out;

/* In another thread this returns, and the fault recurs until the default action is back. */
static void stop_reading(int number) {
  (void)number;
  if (way_out != NULL)
    siglongjmp(*way_out, 1);
}

/* A wrecked stack, or a jump to a bad address, makes the unwinder itself fault. This gives the
 * frames that it had read by then. */
static struct ta_trace crashed_stack(uintptr_t pc) {
  static struct ta_trace trace; /* it has to survive the jump; the spare stack admits one thread */
  struct sigaction before;
  sigjmp_buf here;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop_reading}, &before);
  way_out = &here;
  if (sigsetjmp(here, true) == 0)
    ta_trace_unwind(&trace, pc);
  if (sigsetjmp(here, true) == 0)
    trace = ta_trace_mend(&trace);
  way_out = NULL;
  sigaction(SIGSEGV, &before, NULL);
  if (trace.count == 0)
    ta_trace_add(&trace, pc);
  return trace;
}

static void report_crash(void *argument) {
  enum { MOST_STUBS = 8 };
  const struct crash *const crash = argument;
  const siginfo_t *const info = crash->info;
  ta_access_poll(); /* an error that Valgrind saw before it says more */
  struct ta_finding finding = {.fault = TA_CRASH,
                               .trace = crashed_stack(crash->pc),
                               .last_stubs = ta_recent_stubs(MOST_STUBS)};
  finding.culprit = ta_culprit_in_c(&finding.trace);
  if (finding.culprit == 0) /* the stack cannot be read after a jump to a bad address */
    finding.culprit = ta_stub_function();
  if (finding.culprit == 0 && finding.last_stubs.count != 0) {
    finding.culprit = finding.last_stubs.pcs[0];
    finding.inferred = true;
  }
  char address[40] = "";
  if (info->si_code != SI_KERNEL && (info->si_signo == SIGSEGV || info->si_signo == SIGBUS))
    snprintf(address, sizeof address, " at %#" PRIxPTR, (uintptr_t)info->si_addr);
  ta_found(finding, "%s%s, with seed %" PRIu64, name_of(info->si_signo), address,
           (uint64_t)ta_checker.options.seed);
}

/* abort and raise signal one thread, which kill does not. */
static bool is_own_doing(const siginfo_t *info) {
  return info->si_code > 0 ||
         (info->si_signo == SIGABRT && info->si_code == SI_TKILL && info->si_pid == getpid());
}

static bool is_fatal(int number) {
  struct sigaction current;
  return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL;
}

/* Whatever handler the signal has been passed to has restored the default action if it gave up. */
static void report_if_fatal(int number, siginfo_t *info, void *context) {
  if (is_own_doing(info) && is_fatal(number))
    ta_on_spare_stack(report_crash, &(struct crash){info, ta_context_pc(context)});
}

static void on_signal(int number, siginfo_t *info, void *context) {
  signal(number, SIG_DFL);
  report_if_fatal(number, info, context);
  raise(number);
}

void ta_crash_start(void) {
  ta_trap_on_other_fault(report_if_fatal);
  const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++) {
    const int number = crash_signals[i].number;
    if (number != SIGSEGV && is_fatal(number))
      sigaction(number, &ours, NULL);
  }
}
