/* How each release of OCaml 5 colours new blocks and counts the GC's work, behind one set of names
 * for the allocator. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_PACING_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_PACING_H

#include "alloc/bounds.h"
#include "alloc/domains/world.h"
#include "integration/ocaml5/releases/differences.h"

/* A new block survives the running cycle: it is marked, unless marking has yet to start. */
static inline enum ta_colour ta_fresh_colour(void) {
  return (enum ta_colour)(ta_marking_has_started() ? caml_global_heap_state.MARKED
                                                   : caml_global_heap_state.UNMARKED);
}

/* Whether a cycle sweeps first, and only then takes the snapshot that it marks. */
enum { TA_SWEEPS_BEFORE_MARKING = OCAML_VERSION_MINOR >= 5 };

/* Whether the pacing starts afresh after Gc.major, Gc.full_major and Gc.compact. */
enum { TA_FORGETS_FORCED_WORK = OCAML_VERSION_MINOR >= 4 };

/* The length of a cycle follows from the work that the sweeper reports, so we report as the stock
 * sweeper does. Until 5.4 it counts every word of its pools, free or not. From 5.5 it does not
 * count small dead blocks; we count a sixteenth of them, so that a slice cannot run on through any
 * amount of garbage.
 *
 * A brisk pace lowers the heap's peak by shortening the cycles that find garbage. A heap that only
 * grows keeps the stock pace, because more cycles would free nothing. Until 5.4, a quarter of the
 * dead words count. From 5.5 on they hardly count as it is, so they earn a rebate on live ones.
 * A small heap has little to save, and its cycles are so short that the minor collection which ends
 * each one would add to the promotion. */
static inline struct ta_discount ta_sweep_discount(bool is_brisk) {
  const size_t small_slabs = (8 << 20) / TA_SLAB_BYTES;
  if (TA_SWEEPS_BEFORE_MARKING)
    return (struct ta_discount){.dead_log = {[TA_MOVABLE] = 4},
                                .least_brisk_slabs = is_brisk ? small_slabs : SIZE_MAX,
                                .has_rebate = true};
  return (struct ta_discount){.least_brisk_slabs = is_brisk ? small_slabs : SIZE_MAX,
                              .counts_holes = true};
}

/* Counts work that the runtime has not seen, from the start of the next slice. */
static inline void ta_credit_work(caml_domain_state *domain, size_t work_words) {
#if OCAML_VERSION_MINOR < 5
  domain->major_work_done_between_slices += (intnat)work_words;
#else
  domain->sweep_work_done_between_slices += work_words;
#endif
}

/* Takes back as much of such a credit as the runtime has not seen yet. */
static inline void ta_cancel_credit(caml_domain_state *domain, size_t work_words) {
#if OCAML_VERSION_MINOR < 5
  domain->major_work_done_between_slices -=
      (intnat)ta_smaller(work_words, (size_t)domain->major_work_done_between_slices);
#else
  domain->sweep_work_done_between_slices -=
      ta_smaller(work_words, domain->sweep_work_done_between_slices);
#endif
}

static inline void ta_count_allocation(caml_domain_state *domain, size_t words) {
#if OCAML_VERSION_MINOR < 4
  domain->allocated_words += words;
#else
  caml_update_major_allocated_words(domain, (intnat)words, 0);
#endif
}

#endif
