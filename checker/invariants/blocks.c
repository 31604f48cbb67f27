/* What a walk over the headers can tell: tiling, colours, coalescing and the totals. */
#include "checker/invariants/scan.h"

#include <inttypes.h>

enum { PREFETCH_WORDS = 256 };

struct tally {
  size_t hole_words, quarantine_words;
  bool met_cursor;
};

static bool check_header(const struct ta_scan *scan, const ta_word *block, ta_word header,
                         size_t room_words) {
  if (ta_words(header) > room_words)
    return ta_scan_fail(scan, TA_TILING, block,
                        "the header %#" PRIxPTR " claims %zu words, but its chunk has %zu left",
                        header, ta_words(header), room_words);
  if (ta_words(header) == 1 && header != TA_FRAGMENT &&
      (ta_tag(header) != TA_ABSTRACT_TAG || ta_colour(header) == TA_BLUE))
    return ta_scan_fail(scan, TA_TILING, block,
                        "the header %#" PRIxPTR " has no field, but is no fragment or filler",
                        header);
  if (ta_colour(header) == TA_GREY)
    return ta_scan_fail(scan, TA_COLOURS, block,
                        "the header %#" PRIxPTR " is grey, which no phase allows", header);
  if (ta_colour(header) == TA_BLACK && ta_tag(header) != TA_ABSTRACT_TAG &&
      scan->view->phase >= TA_SWEEPING && !ta_scan_is_unswept(scan, block))
    return ta_scan_fail(scan, TA_COLOURS, block,
                        "the block is black %s, so the next marking would skip its fields",
                        scan->view->phase == TA_IDLE ? "between cycles" : "behind the sweeper");
  return true;
}

/* Checks the block that follows a hole. It must not be a hole or a fragment, which would have
 * been joined to it. The exception is a fragment at the sweeper's cursor, which its next step
 * will join. */
static bool check_after_hole(const struct ta_scan *scan, const ta_word *block) {
  if (ta_colour(*block) == TA_BLUE)
    return ta_scan_fail(scan, TA_COALESCED, block, "a hole directly follows another");
  if (*block == TA_FRAGMENT && !(scan->view->phase == TA_SWEEPING && block == scan->view->cursor))
    return ta_scan_fail(scan, TA_COALESCED, block, "a fragment directly follows a hole");
  return true;
}

static bool note_hole(struct ta_scan *scan, const struct ta_span *span, const ta_word *hole,
                      struct tally *tally) {
  tally->hole_words += ta_words(*hole);
  if (scan->view->tree == NULL)
    return true;
  if (ta_tag(*hole) != 0)
    return ta_scan_fail(scan, TA_TILING, hole, "a hole has the tag %u, not 0", ta_tag(*hole));
  ta_span_flip(span, hole);
  scan->holes++;
  return true;
}

static bool note_block(const struct ta_scan *scan, const struct ta_span *span, const ta_word *block,
                       ta_word header, struct tally *tally) {
  const enum ta_role role =
      ta_tag(header) == TA_ABSTRACT_TAG ? ta_scan_role(scan, block) : TA_ORDINARY;
  if (role == TA_QUARANTINED) {
    tally->quarantine_words += ta_words(header);
    if (ta_colour(header) != TA_WHITE)
      return ta_scan_fail(scan, TA_COLOURS, block,
                          "a quarantined block is black, so the marker has reached it");
  } else if (role != TA_RED_ZONE && ta_words(header) > 1 &&
             (ta_colour(header) == TA_BLACK || !ta_scan_is_unswept(scan, block))) {
    ta_span_flip(span, block);
  }
  return true;
}

static bool walk_chunk(struct ta_scan *scan, const struct ta_span *span, struct tally *tally) {
  const ta_word *const end = (const ta_word *)(span->start + span->bytes);
  bool after_hole = false;
  /* Each header is read once: under Valgrind, reading a forbidden one is slow. */
  ta_word header = 0;
  for (const ta_word *block = (const ta_word *)span->start; block < end;
       block += ta_words(header)) {
    header = *block;
    __builtin_prefetch((const void *)((uintptr_t)block + PREFETCH_WORDS * sizeof(ta_word)));
    tally->met_cursor |= block == scan->view->cursor;
    if (!check_header(scan, block, header, (size_t)(end - block)))
      return false;
    if (after_hole && scan->view->tree != NULL && !check_after_hole(scan, block))
      return false;
    after_hole = ta_colour(header) == TA_BLUE;
    if (!(after_hole ? note_hole(scan, span, block, tally)
                     : note_block(scan, span, block, header, tally)))
      return false;
  }
  tally->met_cursor |= end == scan->view->cursor;
  return true;
}

static bool check_totals(const struct ta_scan *scan, const struct tally *tally) {
  const struct ta_heap_view *view = scan->view;
  if (view->white_remnants ? view->free_words < tally->hole_words
                           : view->free_words != tally->hole_words)
    return ta_scan_fail(scan, TA_FREE_TOTAL, NULL,
                        "the runtime counts %zu free words, but the holes have %zu",
                        view->free_words, tally->hole_words);
  if (view->tree != NULL && view->tree->free_words != tally->hole_words)
    return ta_scan_fail(scan, TA_FREE_TOTAL, &view->tree->free_words,
                        "the allocator counts %zu free words, but the holes have %zu",
                        view->tree->free_words, tally->hole_words);
  if (view->quarantine_words != tally->quarantine_words)
    return ta_scan_fail(scan, TA_MEMBERSHIP, NULL,
                        "the quarantine counts %zu words, but its blocks in the heap have %zu",
                        view->quarantine_words, tally->quarantine_words);
  return true;
}

bool ta_check_blocks(struct ta_scan *scan) {
  struct tally tally = {0};
  for (size_t i = 0; i < scan->view->chunk_count; i++)
    if (!walk_chunk(scan, &scan->spans[i], &tally))
      return false;
  if (scan->view->phase == TA_SWEEPING && !tally.met_cursor)
    return ta_scan_fail(scan, TA_TILING, scan->view->cursor,
                        "the sweeper's cursor is neither at a header nor at the end of a chunk");
  return check_totals(scan, &tally);
}
