/* The full check: the heap's invariants, and the checker's own guards. It runs with the world
 * stopped: as each cycle ends, after each compaction, at exit, and as often as check_every asks. */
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
#include "integration/common/family.h"
#include "integration/ocaml5/checker/major/major.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct scan {
  bool marking_is_done;
  size_t blocks, quarantine_words;
};

__attribute__((cold, format(printf, 4, 5))) static void violated(enum ta_invariant invariant,
                                                                 const ta_word *block,
                                                                 const ta_word *address,
                                                                 const char *format, ...) {
  struct ta_violation violation = {.invariant = invariant, .address = address, .block = block};
  const struct ta_slots slots = ta_lot_slots(block);
  if (slots.is_pool && block != slots.first)
    violation.previous = block - slots.slot_words;
  if (slots.is_pool && block != slots.first + (slots.count - 1) * slots.slot_words)
    violation.next = block + slots.slot_words;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(violation.detail, sizeof violation.detail, format, arguments);
  va_end(arguments);
  ta_report_violation(&violation, 0);
}

static void check_free_slot(struct ta_slots slots, const ta_word *slot) {
  const ta_word *next = (const ta_word *)slot[1];
  const size_t offset_bytes = (uintptr_t)next - (uintptr_t)slots.first;
  const size_t slot_bytes = Bsize_wsize(slots.slot_words);
  if (next != NULL && (offset_bytes >= slots.count * slot_bytes || offset_bytes % slot_bytes != 0 ||
                       ta_history_state(next) == TA_LIVE))
    violated(TA_MEMBERSHIP, slot, slot + 1, "a free slot's link, %p, is not to another of its pool",
             (const void *)next);
}

/* Only what we have let go is garbage, and all of that is swept before marking can end. */
static void check_slot(struct scan *scan, struct ta_slots slots, ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  const bool kept = state == TA_LIVE || state == TA_IN_QUARANTINE;
  const ta_word header = *block;
  if (header == 0 && !kept && slots.is_pool) {
    check_free_slot(slots, block);
    return;
  }
  scan->blocks++;
  if (header == 0 || ta_words(header) > slots.slot_words)
    ta_major_bad_header(block, 0);
  const bool garbage = Has_status_hd(header, caml_global_heap_state.GARBAGE);
  if (!kept && !garbage)
    violated(TA_MEMBERSHIP, block, block, "a slot that is free has the header %#" PRIxPTR, header);
  else if (garbage ? kept || scan->marking_is_done : Has_status_hd(header, NOT_MARKABLE))
    violated(TA_COLOURS, block, block, "a block here cannot be %s", ta_colour_name(header));
  if (state == TA_LIVE)
    ta_major_check_block(block, 0);
  if (state == TA_IN_QUARANTINE) {
    scan->quarantine_words += ta_words(header);
    ta_quarantine_check(block);
  }
}

/* The live block that a value points to the start of, or to an infix header in. */
static const ta_word *target_of(ta_word word) {
  const ta_word *block = ta_major_block_of_value(word);
  if (block != NULL || word % sizeof word != 0 || ta_compaction_left((const ta_word *)word - 1) ||
      Tag_val(word) != Infix_tag)
    return block;
  block = ta_major_block_of_value(word - Infix_offset_val((value)word));
  return block != NULL && ta_tag(*block) == Closure_tag ? block : NULL;
}

static void check_old_value(const struct scan *scan, const ta_word *block, const ta_word *field) {
  const ta_word *target = target_of(*field);
  if (target != NULL && !(scan->marking_is_done && is_unmarked(Val_hp(target))))
    return;
  const struct ta_story story = ta_history_story((const ta_word *)*field - 1);
  if (target == NULL && story.block != NULL && story.fate == NULL)
    violated(TA_INTERIOR_FIELD, block, field, "field %td points %td bytes into the block at %p",
             field - block - 1, (const char *)*field - (const char *)(story.block + 1),
             (const void *)story.block);
  else
    violated(TA_DANGLING_FIELD, block, field, "field %td points to %p, which is %s",
             field - block - 1, (const void *)*field, target == NULL ? "free" : "dead");
}

static void check_fields(const struct scan *scan, const ta_word *block) {
  const ta_word *const end = block + ta_words(*block);
  for (const ta_word *field = block + ta_first_value_word(block); field < end; field++) {
    if (Is_long(*field))
      continue;
    if (ta_major_holds((const ta_word *)*field - 1))
      check_old_value(scan, block, field);
    else if (ta_area_holds((const void *)*field))
      ta_barrier_check_field(block, field, 0);
    else if (ta_is_naked(*field))
      ta_report_naked(block, field, 0, "");
  }
}

static void check_headers_in(struct ta_slots slots, void *scan) {
  for (size_t i = 0; i < slots.count; i++)
    check_slot(scan, slots, slots.first + i * slots.slot_words);
}

static void check_fields_in(struct ta_slots slots, void *context) {
  const struct scan *scan = context;
  for (size_t i = 0; i < slots.count; i++) {
    const ta_word *block = slots.first + i * slots.slot_words;
    if (ta_major_is_scanned(block) && !(scan->marking_is_done && is_unmarked(Val_hp(block))))
      check_fields(scan, block);
  }
}

/* Only a domain that is alone can read all of the runtime's counts. */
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

/* Headers and guards go first: damage there tells the cause of a bad field better. */
void ta_full_check(bool marking_is_done) {
  struct scan scan = {.marking_is_done = marking_is_done};
  ta_lots_walk(check_headers_in, &scan);
  check_totals(&scan);
  ta_lots_walk(check_fields_in, &scan);
}
