/* A finding is one fault that the checker has found. This module hands it to `treealloc check`, or
 * prints its report if there is none, and decides whether the process goes on. */
#ifndef TREEALLOC_CHECKER_FINDING_H
#define TREEALLOC_CHECKER_FINDING_H

#include "checker/faults.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/protocol.h"
#include "checker/suppressions.h"

struct ta_finding {
  enum ta_fault fault;
  enum ta_invariant invariant; /* for TA_BROKEN_INVARIANT */
  const char *detail;          /* one or more lines */
  const void *address;         /* NULL if the finding is about none */
  uintptr_t culprit;           /* an address in the faulty function, or 0 */
  uintptr_t stub;              /* the entry of the stub that was running, or 0 */
  bool inferred;               /* the culprit was not caught in the act */
  struct ta_trace trace;       /* where this was noticed */
  /* What led to the fault, if that happened elsewhere. A report shows it as its first stack, under
   * `cause_heading`, such as "stored at". NULL means that there is none. */
  const char *cause_heading;
  struct ta_trace cause;
  struct ta_story story;
  struct ta_trace last_stubs; /* the latest first; empty if they are not to be shown */
  const char *phase;
};

struct ta_report_settings {
  char *const *argv;
  bool stress, keep_going;
  uint64_t seed;
};

/* Call it once, before the others. */
void ta_report_start(struct ta_report_settings settings);

/* Reports the finding, and exits at once with TA_EXIT_FINDING. If it is `survivable` and the user
 * has asked to keep going, this returns, and the process gets that status when it exits. A finding
 * of the same kind and culprit as an earlier one is only counted. For any thread. */
void ta_report(const struct ta_finding *finding, bool survivable);

/* For a crash while a report is being made. Leaves word of a finding, and exits as ta_report does.
 */
_Noreturn void ta_report_failure(void);

/* A short cut for a survivable finding, of which it needs only the kind, the culprit, the stub and
 * the trace. Returns true if that repeats an earlier one, which it counts, or is only an earlier
 * one's effect. */
bool ta_report_again(const struct ta_finding *finding);

#endif
