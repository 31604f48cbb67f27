/* Turns a bad memory access into a finding. We learn of one in two ways: Valgrind writes it to its
 * log, or it hits a page that we have protected and raises SIGSEGV. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_ACCESS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_ACCESS_H

#include "alloc/block.h"
#include "checker/stacks.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Reports any error that Valgrind has logged since the last call. Call it before anything that
 * changes the history, so that the report describes the block as it was at the access. */
void ta_access_poll(void);

/* Installs our handler of SIGSEGV, which passes other faults on to the handler that it replaces.
 * The runtime installs its own after we start, so call this again whenever pages are protected. */
void ta_access_trap(void);

/* Has our handler call `handler` last of all, for a SIGSEGV that it cannot explain. */
void ta_access_on_other_fault(void (*handler)(int, siginfo_t *, void *));

#endif
