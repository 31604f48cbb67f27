/* A finding is one fault that the checker has found. This module prints its report, and knows
 * which findings the user has suppressed. */
#ifndef TREEALLOC_CHECKER_FINDING_H
#define TREEALLOC_CHECKER_FINDING_H

#include "checker/faults.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/protocol.h"

struct ta_finding {
  enum ta_fault fault;
  enum ta_invariant invariant; /* for TA_BROKEN_INVARIANT */
  const char *detail;          /* one or more lines */
  const void *address;         /* NULL if the finding is about none */
  uintptr_t culprit;           /* an address in the faulty function, or 0 */
  bool inferred;               /* the culprit was not caught in the act */
  struct ta_trace trace;       /* where this was noticed */
  /* What led to the fault, if that happened elsewhere. A report shows it as its first stack, under
   * `cause_heading`, such as "stored at". NULL means that there is none. */
  const char *cause_heading;
  struct ta_trace cause;
  struct ta_story story;
  const char *phase;
};

struct ta_report_settings {
  const char *const *suppressions;
  size_t suppression_count;
  bool stress, keep_going;
  uint64_t seed;
};

/* Call it once, before the others. What `given` points to must last as long as the process. */
void ta_report_start(struct ta_report_settings given);

bool ta_report_has_suppressions(void);

/* Whether the user's patterns cover the function that holds `pc`. */
bool ta_is_suppressed(uintptr_t pc);

/* Prints the report, and exits at once with TA_EXIT_FINDING. If the finding is `survivable` and the
 * user has asked to keep going, it returns instead, and prints no finding twice. */
void ta_report(const struct ta_finding *finding, bool survivable);

#endif
