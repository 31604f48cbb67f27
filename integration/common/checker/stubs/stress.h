/* --stress: forces collections at the places where the stock runtime might have one, so that a
 * fault which needs a collection at the wrong moment shows on every run. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_STRESS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_STRESS_H

#include "checker/stacks.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

#include <stddef.h>

/* Under --stress, collects if the schedule picks this visit to `site`. Call it only where the stock
 * runtime could collect too, or correct stubs would fail. */
void ta_stress(ta_stack site);

/* For the wrapper of a function that may collect, but whose allocations we do not see. If the
 * program's C code made the call, this checks it with ta_calls_enter_runtime and calls ta_stress.
 * The `count` values are registered as roots meanwhile, so they are updated if they move. */
void ta_may_collect(struct ta_entry entry, value *values, size_t count);

#endif
