/* Keeps Gc.Memprof safe under --stress. The profiler of OCaml 5.3 can lose a call stack that it has
 * just allocated in the minor heap, if a collection follows at once. That is rare in a plain run,
 * but
 * --stress makes it happen. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_PROFILER_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_PROFILER_H

#include "integration/common/family.h"

/* memprof.o calls this in place of caml_alloc, for its call stacks. It allocates in the major heap.
 */
TA_SHARED value treealloc_checker_allocate_for_profiler(mlsize_t wosize, tag_t tag);

#endif
