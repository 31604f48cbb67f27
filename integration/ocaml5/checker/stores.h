/* Wrappers of the primitives that store into a block with a write barrier of their own, and not
 * through caml_modify. While a stub runs, the checker watches the blocks that it was given for
 * stores that bypass caml_modify, and it would take these for such. So each wrapper ends that watch
 * (ta_watch_settle) before it calls the runtime's primitive.
 *
 * The primitives that take a field's index differ by release: see ../releases/. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_STORES_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_STORES_H

#include "integration/common/family.h"

/* The runtime's headers do not declare these. */
TA_SHARED value caml_atomic_exchange(value atomic, value content);
TA_SHARED value caml_atomic_cas(value atomic, value expected, value content);
TA_SHARED value caml_uniform_array_fill(value array, value offset, value length, value content);

#endif
