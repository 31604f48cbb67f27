/* The latest 1,024 calls of stubs, from all domains. When a fault is noticed only after the stub
 * has returned, their arguments and results suggest whom to blame. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_RECENT_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_RECENT_H

#include "alloc/block.h"
#include "checker/stacks.h"
#include "integration/common/checker/stubs/calls.h"

#include <stdbool.h>
#include <stdint.h>

/* Records a call as it starts, and sets its `number`. */
void ta_recent_add(struct ta_stub_call *call);

/* Records its result. `cleared` means that its arguments were checked for missing barriers as it
 * returned, which makes it an unlikely culprit. */
void ta_recent_end(const struct ta_stub_call *call, ta_word result, bool cleared);

/* The latest stub that had both values among its arguments, or 0. Cleared calls count only if
 * `even_cleared`. */
uintptr_t ta_recent_given(ta_word one, ta_word other, bool even_cleared);

/* The latest stub that returned `word`, or 0. */
uintptr_t ta_recent_returned(ta_word word);

/* The latest stubs that ran, each once, with the latest first. */
struct ta_trace ta_recent_stubs(size_t most);

#endif
