#include "integration/ocaml5/checker/major/full_check.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/violation.h"
#include "integration/common/checker/young/area.h"
#include "integration/ocaml5/checker/major/damage.h"
#include "integration/ocaml5/checker/major/quarantine.h"
#include "integration/ocaml5/checker/shared_heap.h"

#include <inttypes.h>

struct scan {
  bool marking_is_done;
  size_t blocks, quarantine_words;
};

/* Every block that is not free is either kept (live or in the quarantine) or garbage that we have
 * left to the sweeper. The runtime sweeps all garbage before it lets marking end. */
static void check_header(ta_word *block, size_t room_words, void *context) {
  struct scan *scan = context;
  const enum ta_state_of_block state = ta_history_state(block);
  const bool kept = state == TA_LIVE || state == TA_IN_QUARANTINE;
  const ta_word header = *block;
  scan->blocks++;
  if (header == 0 || ta_words(header) > room_words)
    ta_major_bad_header(block, 0);
  const bool garbage = Has_status_hd(header, caml_global_heap_state.GARBAGE);
  if (!kept && !garbage)
    ta_damage_report(TA_MEMBERSHIP, block, block, "a slot that is free has the header %#" PRIxPTR,
                     header);
  else if (garbage ? kept || scan->marking_is_done : Has_status_hd(header, NOT_MARKABLE))
    ta_damage_report(TA_COLOURS, block, block, "a block here cannot be %s", ta_colour_name(header));
  if (state == TA_LIVE)
    ta_major_check_block(block, 0);
  if (state == TA_IN_QUARANTINE) {
    scan->quarantine_words += ta_words(header);
    ta_quarantine_check(block);
  }
}

/* The live block that a value stands for, or NULL. The value points either to the block's first
 * field or, for one of several mutually recursive functions, just past an infix header inside it.
 */
static const ta_word *target_of(ta_word word) {
  const ta_word *block = ta_major_block_of_value(word);
  if (block != NULL || word % sizeof word != 0 || ta_compaction_left((const ta_word *)word - 1) ||
      Tag_val(word) != Infix_tag)
    return block;
  block = ta_major_block_of_value(word - Infix_offset_val((value)word));
  return block != NULL && ta_tag(*block) == Closure_tag ? block : NULL;
}

static void check_old_value(bool marking_is_done, const ta_word *block, const ta_word *field) {
  const ta_word *target = target_of(*field);
  if (target != NULL && !(marking_is_done && is_unmarked(Val_hp(target))))
    return;
  const struct ta_story story = ta_history_story((const ta_word *)*field - 1);
  if (target == NULL && story.block != NULL && story.fate == NULL)
    ta_damage_report(TA_INTERIOR_FIELD, block, field,
                     "field %td points %td bytes into the block at %p", field - block - 1,
                     (const char *)*field - (const char *)(story.block + 1),
                     (const void *)story.block);
  else
    ta_damage_report(TA_DANGLING_FIELD, block, field, "field %td points to %p, which is %s",
                     field - block - 1, (const void *)*field, target == NULL ? "free" : "dead");
}

static void check_fields(bool marking_is_done, const ta_word *block) {
  const ta_word *const end = block + ta_words(*block);
  for (const ta_word *field = block + ta_first_value_word(block); field < end; field++) {
    if (Is_long(*field))
      continue;
    if (ta_major_holds((const ta_word *)*field - 1))
      check_old_value(marking_is_done, block, field);
    else if (ta_area_holds((const void *)*field))
      ta_barrier_check_field(block, field, 0);
    else if (ta_is_naked(*field))
      ta_report_naked(block, field, 0, "");
  }
}

static void check_fields_of_any(ta_word *block) {
  if (ta_major_is_scanned(block))
    check_fields(false, block);
}

/* A block that marking has not reached is dead, and may rightly point to other dead blocks. */
static void check_fields_if_marked(ta_word *block) {
  if (ta_major_is_scanned(block) && !is_unmarked(Val_hp(block)))
    check_fields(true, block);
}

/* Each domain counts its own blocks, so the runtime's total is known only while there is one. */
static void check_totals(const struct scan *scan) {
  if (scan->quarantine_words != ta_quarantine_words())
    ta_found((struct ta_finding){.invariant = TA_MEMBERSHIP},
             "the heap has %zu words in quarantine, not %zu", scan->quarantine_words,
             ta_quarantine_words());
  if (!ta_domain_is_alone())
    return;
  struct heap_stats counts;
  caml_collect_heap_stats_sample(Caml_state->shared_heap, &counts);
  caml_accum_orphan_heap_stats(&counts);
  if ((size_t)(counts.pool_live_blocks + counts.large_blocks) != scan->blocks)
    ta_found((struct ta_finding){.invariant = TA_FREE_TOTAL},
             "the runtime counts %ld blocks that are not free, and the heap has %zu",
             counts.pool_live_blocks + counts.large_blocks, scan->blocks);
}

/* Headers and red zones are checked before fields. An overflow can damage all three, and the report
 * of a header or a zone says more about the cause. */
void ta_full_check(bool marking_is_done) {
  struct scan scan = {.marking_is_done = marking_is_done};
  ta_shared_heap_each_used(check_header, &scan);
  check_totals(&scan);
  ta_major_walk(marking_is_done ? check_fields_if_marked : check_fields_of_any);
}
