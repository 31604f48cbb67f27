/* How a domain's heap ends on OCaml 5.3, which frees nothing at exit. */
#include "integration/ocaml5/tree/heaps.h"

void caml_teardown_shared_heap(struct caml_heap_state *heap) {
  ta_world_close(ta_local_of(heap));
}
