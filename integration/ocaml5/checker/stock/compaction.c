/* We copy every live block ourselves, and leave in each original the forwarding pointer that the
 * runtime's compactor would leave. A first call of the compactor then updates the heap and the
 * roots. We turn the originals into garbage and sweep them, and a second call gives back the empty
 * pools.
 *
 * Compaction comes just after the runtime has rotated the colours for a new cycle. So a live block
 * is UNMARKED, and the compactor takes a MARKED one for an original that has been forwarded.
 */
#include "integration/ocaml5/checker/stock/compaction.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/outages.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/trap.h"
#include "integration/ocaml5/checker/major/allocate.h"
#include "integration/ocaml5/checker/major/quarantine.h"
#include "integration/ocaml5/checker/shared_heap.h"
#include "integration/ocaml5/checker/stock/lots.h"
#include "integration/ocaml5/releases/differences.h"

static _Thread_local bool in_compactor;
static struct caml_heap_state *destination; /* a new heap, so that copies go to fresh pools */

void *treealloc_checker_allocate_for_heap(asize_t bytes) {
  return in_compactor ? NULL : caml_stat_alloc_noexc(bytes);
}

/* The walk may come to a copy too, so copies are MARKED until all have been made. */
static void move(ta_word *block) {
  if (ta_history_state(block) != TA_LIVE || !is_unmarked(Val_hp(block)))
    return;
  ta_word *copy = ta_major_copy(destination, block);
  if (copy == NULL) {
    ta_outage_announce(TA_OUTAGE_COMPACTION, 0);
    return;
  }
  const size_t words = ta_words(*block);
  *copy = With_status_hd(*copy, caml_global_heap_state.MARKED);
  /* The compactor never moves a large block, and so looks for no forwarding pointer in one. Until
   * drop_original, a large original therefore claims to be small. */
  const bool large = !ta_fits_a_pool(words);
  *block = ta_header(large ? SIZECLASS_MAX : words, (enum ta_colour)caml_global_heap_state.MARKED,
                     ta_tag(*block));
  block[1] = (ta_word)Val_hp(copy);
}

static void unmark_copy(ta_word *block) {
  if (ta_history_state(block) == TA_LIVE)
    *block = With_status_hd(*block, caml_global_heap_state.UNMARKED);
}

/* Makes garbage of an original, or of a block in the quarantine that would keep a pool in use. */
static void drop_original(ta_word *block, size_t room_words, void *unused) {
  (void)room_words, (void)unused;
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE && ta_fits_a_pool(ta_words(*block)))
    ta_quarantine_leave(block, caml_global_heap_state.GARBAGE);
  if (state != TA_MOVED)
    return;
  const size_t words = ta_words(*((const ta_word *)block[1] - 1));
  ta_make_inert(block, words + ta_history_find(block + words)->zone_words,
                caml_global_heap_state.GARBAGE);
}

/* The compactor looks only at pools that are waiting to be swept. This sweeps this domain's pools,
 * puts them all back in that state, and adopts any that belong to no domain. */
static void renew_pools(void) {
  while (caml_sweep(Caml_state->shared_heap, INT32_MAX) <= 0)
    continue;
  caml_cycle_heap(Caml_state->shared_heap);
}

static void move_all(void) {
  ta_collection_note("compaction", ta_compactions() + 1);
  destination = caml_init_shared_heap();
  if (destination == NULL) {
    ta_outage_announce(TA_OUTAGE_COMPACTION, 0);
    return;
  }
  ta_major_walk(move);
  ta_major_walk(unmark_copy);
  ta_abandon_shared_heap(destination);
  renew_pools();
}

static void call_compactor(int domain_count, caml_domain_state **domains) {
  in_compactor = true;
  caml_compact_heap(Caml_state, domain_count, domains);
  in_compactor = false;
}

void treealloc_checker_compact(caml_domain_state *domain, int domain_count,
                               caml_domain_state **domains) {
  (void)domain;
  ta_memcheck_mute();
  ta_collector.depth++;
  Caml_global_barrier_if_final(domain_count) {
    move_all();
  }
  call_compactor(domain_count, domains);
  Caml_global_barrier_if_final(domain_count) {
    ta_shared_heap_each_used(drop_original, NULL);
    caml_compactions_count--; /* the two calls are one compaction */
  }
  renew_pools();
  call_compactor(domain_count, domains);
  Caml_global_barrier_if_final(domain_count) {
    ta_trap_install();
    ta_full_check(false);
  }
  ta_collector_leave();
}
