/* Checks of the roots, for just before the marker or the compactor follows them. Those write to the
 * header that a root points to, so a root that is stale or is a naked pointer has to be reported
 * before it corrupts memory. The world is stopped, and the caller has muted Valgrind. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_ROOTS_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_ROOTS_H

#include "integration/common/family.h"

/* Checks the global roots. One domain calls this. */
void ta_check_global_roots(void);

/* Checks this domain's own roots: its stacks, its local roots and its finalisers. */
void ta_check_domain_roots(void);

#endif
