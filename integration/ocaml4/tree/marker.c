/* Our marker in a linked program, where it works in the slices that the runtime starts by itself.
 */
#include "integration/ocaml4/marker.h"

#include "integration/ocaml4/tree/state.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_major_collection_slice) treealloc_automatic_slice;

static inline bool ta_marker_follows(const struct ta_marker *marker, ta_word field) {
  const uintptr_t unit = (field - marker->base) >> TA_UNIT_LOG;
  return field % 2 == 0 && unit < TA_ARENA_UNITS && ta_backend.arena.mapped[unit] != 0;
}

/* If not, only the runtime's page table knows which pointers lead into the heap. */
static bool is_all_in_arena(void) {
  return ta_backend.arena.mapped_bytes - ta_backend.spares.bytes ==
         Bsize_wsize((size_t)Caml_state->stat_heap_wsz) +
             (size_t)Caml_state->stat_heap_chunks * sizeof(heap_chunk_head);
}

static caml_timing_hook displaced_hook;

static void begin_slice(void) {
  caml_major_slice_begin_hook = displaced_hook;
  if (displaced_hook != NULL)
    displaced_hook();
  if (is_all_in_arena())
    ta_marker_work(ta_backend.arena.base);
}

/* We mark after any hook of the program's, so that whatever times slices sees our work too. */
void treealloc_automatic_slice(intnat work) {
  displaced_hook = caml_major_slice_begin_hook;
  caml_major_slice_begin_hook = begin_slice;
  caml_major_collection_slice(work);
}
