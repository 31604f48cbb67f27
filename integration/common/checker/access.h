/* Turns a bad memory access into a finding. We learn of one in two ways: Valgrind writes it to its
 * log, or it raises SIGSEGV, which trap.h handles. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_ACCESS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_ACCESS_H

#include "checker/finding.h"
#include "checker/stacks.h"

#include <stdint.h>

/* Reports any error that Valgrind has logged since the last call. Call it before anything that
 * changes the history, so that the report describes the block as it was at the access. */
void ta_access_poll(void);

/* Works out the kind of fault from the history of `address`, and reports it. `what` names the
 * access, and `more` is the rest of Valgrind's message, which is shown only for memory that is not
 * ours. */
void ta_access_explain(const void *address, const struct ta_trace *raw, const char *what,
                       const char *more);

/* OCaml code, or a primitive of the runtime, has used a bad address outside the heap. A stub may
 * have returned that as if it were a block, or have built a block of the wrong shape. This amends
 * the finding to say which. */
void ta_access_blame_result(struct ta_finding *finding, uintptr_t address);

#endif
