#include "integration/ocaml4/checker/minor.h"

#include "checker/memory.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/checker/young/inline.h"
#include "integration/common/family.h"
#include "integration/ocaml4/checker/major/collections.h"

enum { LEAST_LANE_BYTES = 128 << 20 };

/* young_limit is not set here, because the runtime recomputes it right after each of our
 * callers. */
void ta_host_place_minor_heap(uintptr_t end) {
  const intnat trigger = Caml_state->young_trigger - Caml_state->young_alloc_start;
  value *const start = (value *)end - Caml_state->minor_heap_wsz;
  Caml_state->young_start = Caml_state->young_alloc_start = start;
  Caml_state->young_alloc_mid = start + Caml_state->minor_heap_wsz / 2;
  Caml_state->young_trigger = start + trigger;
  Caml_state->young_ptr = Caml_state->young_end = Caml_state->young_alloc_end = (value *)end;
}

static bool has_room(size_t words) {
  return Caml_state->young_ptr - Caml_state->young_trigger >= (intnat)words;
}

static ta_word *take(size_t words) {
  Caml_state->stat_minor_words -= (double)(intnat)words;
  return (ta_word *)(Caml_state->young_ptr -= words);
}

__attribute__((noinline)) static ta_word *take_slowly(size_t zone_words, size_t block_words) {
  caml_check_urgent_gc(Val_unit);
  while (!has_room(block_words + zone_words)) {
    caml_gc_dispatch();
    /* The runtime does the same after a collection that C code causes. It has the functions of
     * Gc.finalise run when OCaml code next allocates. */
    caml_something_to_do = 1;
  }
  if (caml_memprof_young_trigger - Caml_state->young_alloc_start >= (intnat)zone_words)
    caml_memprof_young_trigger -= zone_words;
  caml_update_young_limit();
  return take(zone_words);
}

ta_word *ta_host_take_young(size_t zone_words, size_t block_words) {
  const bool calm = !Caml_state->requested_major_slice && !Caml_state->requested_minor_gc &&
                    caml_memprof_young_trigger == Caml_state->young_alloc_start;
  return calm && has_room(block_words + zone_words) ? take(zone_words)
                                                    : take_slowly(zone_words, block_words);
}

/* Moves a minor heap that the runtime has just made into our area. The runtime still has its own
 * memory in young_base, and frees that itself. The whole area is entered in the page table as
 * young. Otherwise compare and hash would take a stale pointer for a naked one and skip it,
 * where we want them to follow it and fault. */
static void adopt(void) {
  if (ta_area_holds(Caml_state->young_start))
    return;
  caml_page_table_remove(In_young, Caml_state->young_start, Caml_state->young_end);
  if (ta_area.bytes != 0)
    caml_page_table_remove(In_young, (void *)ta_area.start, (void *)ta_area_end());
  ta_area_fit(1, LEAST_LANE_BYTES, Bsize_wsize(Caml_state->minor_heap_wsz));
  if (caml_page_table_add(In_young, (void *)ta_area.start, (void *)ta_area_end()) != 0)
    ta_out_of_memory();
  ta_area_adopt();
}

static bool in_minor;

void treealloc_checker_before_minor(void) {
  ta_collector_enter(TA_ENTRY());
  in_minor = true;
  ta_young_check_all();
  ta_barrier_before_minor();
  ta_collection_note("minor collection", ta_minor_collections() + 1);
  ta_area_note_use();
  caml_oldify_local_roots();
}

void treealloc_checker_after_promotion(void) {
  caml_memprof_minor_update();
  ta_young_after_promotion();
}

/* Outside a collection, the runtime calls this for a new minor heap, and on some slow paths of
 * allocation. */
void treealloc_checker_after_minor(void) {
  if (!in_minor) {
    adopt();
    caml_memprof_renew_minor_sample();
    return;
  }
  in_minor = false;
  ta_young_after_minor();
  caml_memprof_renew_minor_sample();
  ta_major_leave_collector();
}

DECLARE_REAL(caml_alloc_small_dispatch);

/* For an allocation in C the runtime leaves the limit alone, though a burst may have raised it. */
void caml_alloc_small_dispatch(intnat wosize, int flags, int nallocs, unsigned char *alloc_lens) {
  const bool in_burst = ta_inline_left != 0;
  const ta_word *zone = ta_inline_before((size_t)wosize, flags);
  REAL(caml_alloc_small_dispatch)(wosize, flags, nallocs, alloc_lens);
  if (in_burst)
    caml_update_young_limit();
  ta_inline_after(zone, (size_t)wosize, nallocs, alloc_lens);
}
