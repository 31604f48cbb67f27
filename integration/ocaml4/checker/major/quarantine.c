#include "integration/ocaml4/checker/major/quarantine.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/violation.h"
#include "integration/common/family.h"
#include "integration/ocaml4/checker/major/blocks.h"

static size_t quarantine_words;
static bool emptying;

static size_t quarantine_limit_words(void) {
  return ta_checker.shut_down ? 0 : Wsize_bsize(ta_checker.options.quarantine_mb << 20);
}

size_t ta_quarantine_words(void) {
  return quarantine_words;
}

static void dismiss(const ta_word *block, union ta_record *record) {
  quarantine_words -= ta_words(*block);
  record->state = TA_REUSABLE;
}

void ta_quarantine_leave(ta_word *block) {
  ta_quarantine_check(block);
  dismiss(block, ta_history_find(block));
}

void ta_quarantine_before_sweep(void) {
  emptying = quarantine_words > quarantine_limit_words() / 2;
}

struct stretch {
  ta_word *next;
  const ta_word *limit;
  size_t first_words; /* what `prepare` returned for the first block */
  bool withheld;
};

static bool is_well_formed(const ta_word *block, ta_word header, const ta_word *limit) {
  return ta_colour(header) != TA_GREY && ta_words(header) <= (size_t)(limit - block);
}

static enum ta_state_of_block state_of(ta_word header, const union ta_record *record) {
  return ta_colour(header) == TA_WHITE && record != NULL ? (enum ta_state_of_block)record->state
                                                         : TA_UNKNOWN;
}

/* Does the part of sweeping a block that may report or call other code, and so cannot run under
 * ta_memcheck_bypass: its checks and its finaliser. Returns its size, with any red zone. */
static size_t prepare(ta_word *block, const ta_word *limit) {
  const ta_word header = *block;
  if (!is_well_formed(block, header, limit))
    ta_major_bad_header(block, 0);
  const enum ta_state_of_block state = state_of(header, ta_history_find(block));
  if (state == TA_IN_QUARANTINE && emptying && ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_quarantine_check(block);
  if (state != TA_LIVE)
    return ta_words(header);
  if (ta_tag(header) == Custom_tag)
    ta_run_finaliser(block);
  const size_t whole_words = ta_words(header) + ta_major_check_block(block, 0);
  ta_memcheck_block_died(block);
  return whole_words;
}

/* The size of a block for which `prepare` would have nothing to do, with any red zone. It is 0
 * if the block needs `prepare`, or is black. */
static inline size_t plain_words(const ta_word *block, const ta_word *limit,
                                 const union ta_record *record) {
  const ta_word header = *block;
  if (ta_colour(header) == TA_BLACK || !is_well_formed(block, header, limit))
    return 0;
  const enum ta_state_of_block state = state_of(header, record);
  if (state == TA_IN_QUARANTINE && emptying && ta_memcheck_mode == TA_MEMCHECK_OFF &&
      ta_first_other(block + 1, ta_words(header) - 1, TA_POISON) != NULL)
    return 0;
  if (state != TA_LIVE)
    return ta_words(header);
  if (ta_tag(header) == Custom_tag || ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    return 0;
  const size_t zone_words = ta_major_intact_zone(block, record);
  return zone_words == 0 ? 0 : ta_words(header) + zone_words;
}

static inline bool is_withheld(enum ta_state_of_block state, size_t whole_words) {
  if (state == TA_LIVE)
    return quarantine_words + whole_words <= quarantine_limit_words();
  return state == TA_ZONE || (state == TA_IN_QUARANTINE && !emptying);
}

/* Records the death of a block, and joins it with its red zone into one white Abstract block,
 * which the collector does not scan. */
static void bury(ta_word *block, size_t whole_words, bool held) {
  ta_history_end(block, ta_words(*block), held ? TA_IN_QUARANTINE : TA_REUSABLE);
  *block = ta_header(whole_words, TA_WHITE, Abstract_tag);
  if (held) {
    quarantine_words += whole_words;
    ta_quarantine_poison(block);
  }
}

/* Sweeps the prepared block at `next`, and the blocks after it as long as they need no `prepare`
 * and are likewise withheld or likewise freed. It runs under ta_memcheck_bypass. */
static void cross(void *argument) {
  struct stretch *stretch = argument;
  ta_word *block = stretch->next;
  union ta_record *record = ta_history_find(block);
  ta_word *inert = NULL;
  for (size_t words = stretch->first_words; words != 0;) {
    const enum ta_state_of_block state = state_of(*block, record);
    const bool withheld = is_withheld(state, words);
    if (block != stretch->next && withheld != stretch->withheld)
      break;
    stretch->withheld = withheld;
    if (state == TA_LIVE)
      bury(block, words, withheld);
    else if (state == TA_IN_QUARANTINE && !withheld)
      dismiss(block, record);
    /* Adjacent blocks that go to the allocator are joined into one first, so that it has fewer
     * headers to read. */
    if (withheld || (state != TA_LIVE && state != TA_IN_QUARANTINE))
      inert = NULL;
    else if (inert == NULL)
      inert = block;
    else
      *inert = ta_header((size_t)(block + words - inert), TA_WHITE, Abstract_tag);
    block += words;
    record = ta_history_find(block);
    words = block < stretch->limit ? plain_words(block, stretch->limit, record) : 0;
  }
  stretch->next = block;
}

ta_word *ta_quarantine_sort(ta_word *first, const ta_word *limit, bool *withheld) {
  struct stretch stretch = {.next = first, .limit = limit, .first_words = prepare(first, limit)};
  ta_memcheck_bypass(cross, &stretch);
  *withheld = stretch.withheld;
  return stretch.next;
}
