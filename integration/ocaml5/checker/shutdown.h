/* The end of checking, when a program calls caml_shutdown or exits with OCAMLRUNPARAM=c. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHUTDOWN_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHUTDOWN_H

#include "integration/common/family.h"

/* caml_shutdown calls this in place of caml_stat_destroy_pool. That frees the domain's state, so
 * this turns off every later check. */
TA_SHARED void treealloc_checker_shut_down(void);

#endif
