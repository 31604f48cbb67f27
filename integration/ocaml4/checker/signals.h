/* Puts the checker's handler of SIGSEGV before the one with which native code detects a stack
 * overflow, so that a fault before the first collection is seen too. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_SIGNALS_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_SIGNALS_H

#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

/* The start-up of native code calls this in place of caml_sys_init. */
TA_SHARED void treealloc_checker_sys_init(char *executable, char **argv);

#endif
