/* OCaml 4's minor heap under the checker. minor.c defines ta_host_place_minor_heap and
 * ta_host_take_young of integration/common/checker/host.h, and follows each minor collection.
 *
 * The runtime starts a minor collection from within minor_gc.o, where we cannot wrap the call. So
 * the file `redirects` diverts three calls that the collection makes to other objects. Each of
 * these does the checker's work for that moment, and makes the call that it replaced. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MINOR_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MINOR_H

#include "integration/common/family.h"

/* Replaces caml_oldify_local_roots, before any block is promoted. */
TA_SHARED void treealloc_checker_before_minor(void);

/* Replaces caml_memprof_minor_update, when all live blocks have been promoted. */
TA_SHARED void treealloc_checker_after_promotion(void);

/* Replaces caml_memprof_renew_minor_sample, when the minor heap is empty again. The runtime also
 * calls it when it has made a new minor heap, which is then moved into the checker's area. */
TA_SHARED void treealloc_checker_after_minor(void);

#endif
