/* Checks that a stub's result is a value.
 *
 * In bytecode it always has to be. In native code the external may be declared to return an unboxed
 * or untagged number, and a caller may ignore the result. So there a flawed result is reported only
 * if the caller's machine code shows that it is taken for a value. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_RESULTS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_RESULTS_H

#include "alloc/block.h"
#include "integration/common/checker/stubs/calls.h"

/* Call it as the stub returns, with Valgrind muted. Under --keep-going it puts a value in the place
 * of a result that it has reported. */
void ta_result_check(const struct ta_stub_call *call, ta_word *result);

#endif
