/* From 5.5 on, the roots are not marked as a cycle starts, but during a later minor collection,
 * once the cycle has swept and idled. The program has run in between, so the roots have to be
 * checked again. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_5_CHECKER_MARKING_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_5_CHECKER_MARKING_H

#include "integration/common/family.h"

/* minor_gc.o calls this in place of caml_mark_roots_stw: on each domain, with the world stopped. */
TA_SHARED __typeof__(caml_mark_roots_stw) treealloc_checker_mark_roots;

#endif
