#include "integration/ocaml5/checker/major/quarantine.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"

static size_t quarantine_words;
static bool emptying; /* in this call of ta_quarantine_take_dead */

size_t ta_quarantine_words(void) {
  return quarantine_words;
}

static size_t quarantine_limit_words(void) {
  return Wsize_bsize(ta_checker.options.quarantine_mb << 20);
}

void ta_make_inert(ta_word *block, size_t whole_words, status colour) {
  *block = ta_header(whole_words, (enum ta_colour)colour, Abstract_tag);
  ta_memcheck_forbid(block, Bsize_wsize(whole_words));
}

void ta_quarantine_leave(ta_word *block, status colour) {
  ta_quarantine_check(block);
  quarantine_words -= ta_words(*block);
  ta_history_find(block)->state = TA_REUSABLE;
  *block = With_status_hd(*block, colour);
}

static void bury(ta_word *block) {
  ta_run_finaliser(block);
  const size_t zone_words = ta_major_check_block(block, 0);
  const size_t words = ta_words(*block);
  const bool held = quarantine_words + words + zone_words <= quarantine_limit_words();
  ta_history_end(block, words, held ? TA_IN_QUARANTINE : TA_REUSABLE);
  ta_memcheck_block_died(block);
  ta_make_inert(block, words + zone_words,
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

void ta_quarantine_take_dead(void) {
  emptying = quarantine_words > quarantine_limit_words() / 2;
  ta_major_walk(settle);
}
