#include "integration/ocaml5/checker/minor.h"

#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/stubs/remembered.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/checker/young/inline.h"

enum { LEAST_LANE_BYTES = 32 << 20 };

void *treealloc_checker_reserve_minor_heaps(uintnat bytes, int reserve_only) {
  (void)reserve_only;
  if (ta_area.bytes == 0)
    ta_checker_start();
  ta_area_fit(caml_params->max_domains, LEAST_LANE_BYTES, bytes / caml_params->max_domains);
  return (void *)ta_area.start;
}

void *treealloc_checker_keep_minor_heaps(void *start, uintnat bytes) {
  (void)bytes;
  return start;
}

void treealloc_checker_leave_minor_heaps(void *start, uintnat bytes) {
  (void)start, (void)bytes;
}

/* The area is larger than the runtime asked for, and Is_young has to hold for all of it. */
void treealloc_checker_new_minor_heap(caml_domain_state *domain) {
  if (caml_minor_heaps_end != ta_area_end())
    caml_minor_heaps_end = ta_area_end();
  caml_memprof_set_trigger(domain);
  ta_area_adopt();
}

void ta_host_place_minor_heap(uintptr_t end) {
  caml_domain_state *const domain = Caml_state;
  const ptrdiff_t shift = (value *)end - domain->young_end;
  domain->young_start += shift;
  domain->young_trigger += shift;
  domain->memprof_young_trigger += shift;
  domain->young_ptr = domain->young_end = (value *)end;
  caml_reset_young_limit(domain);
}

/* Red zones are no allocations of the program's, so they come off the runtime's count. That is
 * unsigned, and zero until the domain's first minor collection. What it cannot pay waits here. */
static size_t uncounted_words[TA_MOST_DOMAINS];

static void uncount(caml_domain_state *domain, size_t zone_words) {
  size_t *const owed = &uncounted_words[ta_domain_index()];
  const size_t words = *owed + zone_words;
  const size_t paid_words = words < domain->stat_minor_words ? words : domain->stat_minor_words;
  domain->stat_minor_words -= paid_words;
  *owed = words - paid_words;
}

ta_word *ta_host_take_young(size_t zone_words, size_t block_words) {
  caml_domain_state *const domain = Caml_state;
  while ((size_t)(domain->young_ptr - domain->young_start) < block_words + zone_words)
    caml_minor_collection();
  domain->young_ptr -= zone_words;
  const size_t room_words = (size_t)(domain->memprof_young_trigger - domain->young_start);
  domain->memprof_young_trigger -= room_words < zone_words ? room_words : zone_words;
  uncount(domain, zone_words);
  return (ta_word *)domain->young_ptr;
}

static void before_minor(struct ta_entry entry) {
  ta_collector_enter(entry);
  ta_young_check_all();
  ta_remembered_offer();
  /* The last domain to arrive checks the major heap, while the barrier keeps the others from
   * promoting into it. */
  Caml_global_barrier_if_final(caml_global_barrier_num_participating()) {
    if (ta_full_check_is_due())
      ta_full_check(false);
    ta_barrier_before_minor();
    ta_collection_note("minor collection", ta_minor_collections());
  }
  ta_area_note_use();
}

void treealloc_checker_minor_phase_starts(ev_runtime_phase phase) {
  if (phase == EV_MINOR)
    before_minor(TA_ENTRY());
  else if (phase == EV_MINOR_FINALIZED)
    ta_young_after_promotion();
  caml_ev_begin(phase);
}

void treealloc_checker_minor_phase_ends(ev_runtime_phase phase) {
  caml_ev_end(phase);
  if (phase == EV_MINOR_CLEAR) {
    uncount(Caml_state, 0);
    /* Until it gets here, another domain may read our young blocks to learn which have survived, as
     * for Gc.finalise_last. So they cannot be made inaccessible any sooner. */
    caml_global_barrier(caml_global_barrier_num_participating());
    ta_young_after_minor();
    ta_collector_leave();
  }
}

DECLARE_REAL(caml_alloc_small_dispatch);

void caml_alloc_small_dispatch(caml_domain_state *domain, intnat wosize, int flags, int nallocs,
                               unsigned char *encoded_alloc_lens) {
  const ta_word *zone = ta_inline_before((size_t)wosize, flags);
  REAL(caml_alloc_small_dispatch)(domain, wosize, flags, nallocs, encoded_alloc_lens);
  ta_inline_after(zone, (size_t)wosize, nallocs, encoded_alloc_lens);
}
