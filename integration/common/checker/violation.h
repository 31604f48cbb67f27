/* Turns a broken invariant of the major heap (checker/invariants/) into a finding. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_VIOLATION_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_VIOLATION_H

#include "alloc/block.h"
#include "checker/invariants/invariants.h"

#include <stdint.h>

/* Reports a violation. A live field that points to a block which marking missed is reported as a
 * missing write barrier instead, because that is the usual cause. */
void ta_report_violation(const struct ta_violation *violation, uintptr_t suspect);

/* Reports an overwritten header. The heap cannot be walked past it, so the program ends even if the
 * finding is suppressed. */
_Noreturn void ta_major_bad_header(const ta_word *block, uintptr_t suspect);

/* Whether the history knows `block` as a red zone, as quarantined, or as neither. */
enum ta_role ta_role_of(const ta_word *block);

#endif
