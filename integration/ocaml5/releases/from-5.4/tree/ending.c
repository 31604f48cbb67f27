/* How a domain's heap ends from OCaml 5.4 on, and how caml_shutdown cleans up.
 *
 * The runtime orphans a heap before its domain leaves, perhaps several times, and frees it after.
 * We do everything in the last step, as on 5.3: alloc/domains/world.h covers the time between. */
#include "integration/ocaml5/tree/heaps.h"

void caml_orphan_shared_heap(struct caml_heap_state *heap) {
  (void)heap;
}

void caml_assert_shared_heap_is_empty(struct caml_heap_state *heap) {
  (void)heap;
}

void caml_free_shared_heap(struct caml_heap_state *heap) {
  ta_world_close(ta_local_of(heap));
}

/* The last domain calls these three, in this order. */

void caml_adopt_all_orphan_heaps(struct caml_heap_state *heap) {
  if (!ta_world_adopt_all(ta_local_of(heap)))
    ta_heaps_out_of_memory();
}

void caml_finalise_heap(void) {
  ta_local_destroy(ta_local_of(Caml_state->shared_heap));
}

void caml_finalise_freelist(void) {
  ta_depot_give_back_all(&ta_world.depot);
}
