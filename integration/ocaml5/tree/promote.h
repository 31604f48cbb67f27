/* Where our copier (copier.h) joins the runtime's minor collection. It takes the remembered set and
 * the running stack, which reach nearly all that survives. The runtime's copier then finds little
 * left, and deals with global roots, ephemerons, finalisers and the profiler as usual.
 *
 * Each of these two is right without the other. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_PROMOTE_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_PROMOTE_H

#include "integration/ocaml5/runtime.h"

/* As the phase of the remembered set begins, promotes all that this domain's set reaches. */
void ta_promote_remembered(void);

/* The runtime's minor_gc.o calls this in place of caml_do_local_roots. It promotes all that the
 * roots reach, if the caller is the minor collection. */
TA_SHARED __typeof__(caml_do_local_roots) treealloc_do_local_roots;

#endif
