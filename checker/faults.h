/* The kinds of fault that the checker reports, and what a report says of each. */
#ifndef TREEALLOC_CHECKER_FAULTS_H
#define TREEALLOC_CHECKER_FAULTS_H

enum ta_fault {
  TA_BROKEN_INVARIANT,
  TA_USE_AFTER_MOVE,
  TA_USE_AFTER_FREE,
  TA_USE_WITHOUT_LOCK,
  TA_OVERFLOW,
  TA_UNINITIALISED_FIELD,
  TA_MODIFY_UNINITIALISED,
  TA_MISSING_BARRIER,
  TA_FINALISER_ALLOCATES,
  TA_NOALLOC_ALLOCATES,
  TA_LOCAL_ROOTS_LEFT,
  TA_EXCEPTION_IN_ROOT,
  TA_OVERSIZED_SMALL,
  TA_MODIFY_OUTSIDE_BLOCK,
  TA_NAKED_POINTER,
  TA_MEMORY_ERROR,
  TA_BAD_RESULT,
  TA_BAD_ROOT,
  TA_ROOT_REGISTERED_TWICE,
  TA_DANGLING_ROOT,
  TA_FINALISER_RESURRECTS,
  TA_NON_LOCAL_EXIT,
  TA_LOCK_TAKEN_TWICE,
  TA_WRONG_SHAPE,
  TA_CRASH,
};

struct ta_wording {
  const char *name; /* also the `kind` in JSON and the rule in SARIF, so it never changes */
  const char *meaning, *cure;
};

const struct ta_wording *ta_fault_wording(enum ta_fault fault);

#endif
