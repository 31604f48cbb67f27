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

/* Whether `word`, taken as a value, is stale: it points to where a block was before a collection
 * moved or freed it. */
bool ta_is_stale(ta_word word);

/* Reports a stale value. `how` ends the sentence "the stale value 0x... ", as in "was returned".
 * `culprit` is a first guess, which blame.h may better; 0 means the running C function. */
void ta_report_stale(ta_word word, uintptr_t culprit, const char *how);

/* The same for one in a root, and for one in a field of a block that was allocated at `born`. */
void ta_report_stale_root(ta_word word, uintptr_t culprit);
void ta_report_stale_field(ta_word word, uintptr_t culprit, ta_stack born);

/* Installs our handler of SIGSEGV, which passes other faults on to the handler that it replaces.
 * The runtime installs its own after we start, so call this again whenever pages are protected. */
void ta_access_trap(void);

/* Has our handler call `handler` last of all, for a SIGSEGV that it cannot explain. */
void ta_access_on_other_fault(void (*handler)(int, siginfo_t *, void *));

#endif
