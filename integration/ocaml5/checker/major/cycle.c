/* The end of a cycle. The world is stopped, and every block that is still unmarked is dead.
 *
 * We finalise it there and then. It waits in the quarantine if there is room, which is to say that
 * we keep marking it; a cycle that finds the quarantine more than half full empties it.
 */
#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/family.h"
#include "integration/ocaml5/checker/major/major.h"

#include <inttypes.h>

TA_SHARED __typeof__(caml_sweep) treealloc_checker_sweep;
TA_SHARED __typeof__(caml_cycle_heap_from_stw_single) treealloc_checker_end_cycle;
TA_SHARED __typeof__(caml_cycle_heap) treealloc_checker_start_cycle;

static size_t quarantine_words;
static bool emptying;

intnat treealloc_checker_sweep(struct caml_heap_state *heap, intnat work) {
  ta_memcheck_mute();
  const intnat left = caml_sweep(heap, work);
  ta_memcheck_unmute();
  return left;
}

size_t ta_quarantine_words(void) {
  return quarantine_words;
}

static size_t quarantine_limit_words(void) {
  return Wsize_bsize(ta_checker.options.quarantine_mb << 20);
}

void ta_major_make_inert(ta_word *block, size_t whole_words, status colour) {
  *block = ta_header(whole_words, (enum ta_colour)colour, Abstract_tag);
  ta_memcheck_forbid(block, Bsize_wsize(whole_words));
}

void ta_quarantine_leave(ta_word *block, status colour) {
  ta_quarantine_check(block);
  quarantine_words -= ta_words(*block);
  ta_history_find(block)->state = TA_RELEASED;
  *block = With_status_hd(*block, colour);
}

static void bury(ta_word *block) {
  ta_run_finaliser(block);
  const size_t zone_words = ta_major_check_block(block, 0);
  const size_t words = ta_words(*block);
  const bool held = quarantine_words + words + zone_words <= quarantine_limit_words();
  ta_history_end(block, words, held ? TA_IN_QUARANTINE : TA_RELEASED);
  ta_memcheck_block_died(block);
  ta_major_make_inert(block, words + zone_words,
                      held ? caml_global_heap_state.MARKED : caml_global_heap_state.UNMARKED);
  if (held) {
    quarantine_words += words + zone_words;
    ta_quarantine_poison(block);
  }
}

static void settle(ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_LIVE && Has_status_hd(*block, caml_global_heap_state.UNMARKED))
    bury(block);
  else if (state == TA_IN_QUARANTINE && emptying)
    ta_quarantine_leave(block, caml_global_heap_state.UNMARKED);
  else if (state == TA_IN_QUARANTINE)
    *block = With_status_hd(*block, caml_global_heap_state.MARKED);
}

/* The marker is about to follow each root, and would write to whatever is there. */
static void check_root(value root, const volatile value *place) {
  if (ta_is_stale((ta_word)root)) {
    const bool returned = (ta_word)root == ta_checker.stale_result;
    ta_report_stale((ta_word)root,
                    returned ? ta_checker.stale_result_of
                             : ta_recent_given((ta_word)root, (ta_word)root, true),
                    "is in a root");
  } else if (ta_is_naked((ta_word)root)) {
    ta_found((struct ta_finding){.fault = TA_NAKED_POINTER,
                                 .culprit = ta_recent_returned((ta_word)root),
                                 .inferred = true},
             "the root at %p holds %#" PRIxPTR, (const void *)place, (ta_word)root);
  }
}

static void check_own_root(void *unused, value root, volatile value *place) {
  (void)unused;
  check_root(root, place);
}

void treealloc_checker_end_cycle(void) {
  ta_access_poll();
  ta_memcheck_mute();
  ta_collector.depth++;
  ta_full_check(true);
  ta_collection_note("major cycle", caml_major_cycles_completed + 1);
  emptying = quarantine_words > quarantine_limit_words() / 2;
  ta_major_walk(settle);
  ta_host_each_global_root(check_root);
  ta_collector_leave();
  caml_cycle_heap_from_stw_single();
}

void treealloc_checker_start_cycle(struct caml_heap_state *heap) {
  ta_memcheck_mute();
  caml_do_roots(check_own_root, 0, NULL, Caml_state, false);
  ta_memcheck_unmute();
  caml_cycle_heap(heap);
}
