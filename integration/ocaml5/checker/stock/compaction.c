/* Compaction under the checker.
 *
 * The compactor moves few blocks, and those into the gaps between others, so a stale address would
 * usually stay good or land in some other live block. Instead we copy every block to fresh memory,
 * leave the forwarding pointers that the compactor would, and let it update the heap and the roots.
 * The old pools are then empty, and a second call gives them back to be protected.
 *
 * The colours have just turned: a live block is unmarked, and marked means forwarded.
 */
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/family.h"
#include "integration/ocaml5/checker/major/major.h"

#include <string.h>

TA_SHARED __typeof__(caml_compact_heap) treealloc_checker_compact;
TA_SHARED void *treealloc_checker_allocate_for_heap(asize_t bytes);

static _Thread_local bool in_compactor;
static struct caml_heap_state *destination;

/* The compactor moves nothing itself if it has no memory for its counts. */
void *treealloc_checker_allocate_for_heap(asize_t bytes) {
  return in_compactor ? NULL : caml_stat_alloc_noexc(bytes);
}

static bool is_in_pool(size_t whole_words) {
  return whole_words <= SIZECLASS_MAX;
}

/* Copies stay marked until all are made, so that none is copied again. */
static void move(ta_word *block) {
  if (ta_history_state(block) != TA_LIVE || !is_unmarked(Val_hp(block)))
    return;
  const size_t zone_words = ta_major_check_block(block, 0);
  const size_t words = ta_words(*block);
  const union ta_record before = *ta_history_find(block);
  ta_word *copy = ta_major_allocate(destination, words, ta_tag(*block), zone_words, before.born);
  if (copy == NULL)
    return;
  memcpy(copy + 1, block + 1, Bsize_wsize(words - 1));
  ta_history_find(copy)->padded = before.padded;
  ta_history_find(copy)->promoted = before.promoted;
  ta_history_end(block, words, TA_MOVED);
  ta_memcheck_block_died(block);
  /* The compactor follows no large block's pointer, so that passes for a small one meanwhile. */
  const bool large = !is_in_pool(words);
  *block = ta_header(large ? SIZECLASS_MAX : words, (enum ta_colour)caml_global_heap_state.MARKED,
                     ta_tag(*block));
  block[1] = (ta_word)Val_hp(copy);
}

static void unmark_copy(ta_word *block) {
  if (ta_history_state(block) == TA_LIVE)
    *block = With_status_hd(*block, caml_global_heap_state.UNMARKED);
}

/* The record of a block that an earlier compaction moved may linger at a free slot. */
static void drop_original(ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE && is_in_pool(ta_words(*block)))
    ta_quarantine_leave(block, caml_global_heap_state.GARBAGE);
  if (state != TA_MOVED || *block == 0)
    return;
  const size_t words = ta_words(*((const ta_word *)block[1] - 1));
  ta_major_make_inert(block, words + ta_history_find(block + words)->zone_words,
                      caml_global_heap_state.GARBAGE);
}

/* The compactor sees only pools that are due for sweeping. This sweeps ours, makes them due again,
 * and takes on any that have no owner. */
static void renew_pools(void) {
  while (caml_sweep(Caml_state->shared_heap, INT32_MAX) <= 0)
    continue;
  caml_cycle_heap(Caml_state->shared_heap);
}

static void move_all(void) {
  ta_collection_note("compaction", ta_compactions() + 1);
  destination = caml_init_shared_heap();
  if (destination == NULL)
    return;
  ta_major_walk(move);
  ta_major_walk(unmark_copy);
  caml_teardown_shared_heap(destination);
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
    ta_major_walk(drop_original);
    caml_compactions_count--;
  }
  renew_pools();
  call_compactor(domain_count, domains);
  Caml_global_barrier_if_final(domain_count) {
    ta_access_trap();
    ta_full_check(false);
  }
  ta_collector_leave();
}
