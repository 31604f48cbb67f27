/* The checker's handler of SIGSEGV. It reports an access to a page that we have protected, a call
 * of the runtime by a thread that has no state, and a wild pointer that OCaml code follows. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_TRAP_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_TRAP_H

#include <signal.h>

/* Installs the handler, which passes other faults on to the handler that it replaces. The runtime
 * installs its own after we start, so call this again whenever pages are protected. */
void ta_trap_install(void);

/* Has our handler call `handler` last of all, for a SIGSEGV that it cannot explain. */
void ta_trap_on_other_fault(void (*handler)(int, siginfo_t *, void *));

#endif
