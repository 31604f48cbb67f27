/* The report of a broken invariant of the major heap. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_VIOLATION_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_VIOLATION_H

#include "checker/invariants/invariants.h"
#include "integration/common/checker/checker.h"

/* A field that points to a block that marking has missed is reported as a missing barrier. */
void ta_report_violation(const struct ta_violation *violation, uintptr_t suspect);

/* Reports a header that is wrong. There is no finding the next, so it cannot be suppressed. */
_Noreturn void ta_major_bad_header(const ta_word *block, uintptr_t suspect);

/* What the history says of a block. */
enum ta_role ta_role_of(const ta_word *block);

#endif
