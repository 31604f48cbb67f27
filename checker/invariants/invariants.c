#include "checker/invariants/invariants.h"

#include "checker/invariants/scan.h"

#include <stdio.h>
#include <stdlib.h>

const char *ta_invariant_name(enum ta_invariant invariant) {
  static const char *const names[] = {
      [TA_TILING] = "tiling",
      [TA_COLOURS] = "colours",
      [TA_COALESCED] = "coalesced",
      [TA_FREE_TOTAL] = "free-total",
      [TA_MEMBERSHIP] = "membership",
      [TA_ORDER] = "order",
      [TA_MAXIMA] = "maxima",
      [TA_DANGLING_FIELD] = "dangling-field",
      [TA_INTERIOR_FIELD] = "interior-field",
  };
  return (size_t)invariant < sizeof names / sizeof *names ? names[invariant] : "unknown";
}

/* Checks that the chunks are in address order and do not overlap, which every search by address
 * relies on. */
static bool check_chunks(const struct ta_heap_view *view, struct ta_violation *violation) {
  uintptr_t floor = 0;
  for (size_t i = 0; i < view->chunk_count; i++) {
    const struct ta_chunk_view *chunk = &view->chunks[i];
    const uintptr_t start = (uintptr_t)chunk->start;
    if (start < floor || start % sizeof(ta_word) != 0 || chunk->words == 0 ||
        chunk->words > (UINTPTR_MAX - start) / sizeof(ta_word)) {
      *violation = (struct ta_violation){.invariant = TA_TILING, .address = chunk->start};
      snprintf(violation->detail, sizeof violation->detail,
               "chunk %zu, of %zu words, is not a range of words above the chunk before it", i,
               chunk->words);
      return false;
    }
    floor = start + chunk->words * sizeof(ta_word);
  }
  return true;
}

/* Allocates the spans together with their `bits` and `points_outside`, so that one call
 * frees them all. */
static struct ta_span *make_spans(const struct ta_heap_view *view) {
  size_t groups = 0;
  for (size_t i = 0; i < view->chunk_count; i++)
    groups += ta_groups(view->chunks[i].words);
  struct ta_span *spans = calloc(1, (view->chunk_count + 1) * sizeof *spans +
                                        groups * (sizeof(uint64_t) + sizeof(bool)));
  if (spans == NULL)
    return NULL;
  uint64_t *bits = (uint64_t *)(spans + view->chunk_count);
  bool *notes = (bool *)(bits + groups);
  for (size_t i = 0; i < view->chunk_count; i++) {
    const struct ta_chunk_view *chunk = &view->chunks[i];
    spans[i] =
        (struct ta_span){(uintptr_t)chunk->start, chunk->words * sizeof(ta_word), bits, notes};
    bits += ta_groups(chunk->words);
    notes += ta_groups(chunk->words);
  }
  return spans;
}

static void check_all(void *argument) {
  struct ta_scan *scan = argument;
  scan->sound = ta_check_blocks(scan) &&
                (scan->view->tree == NULL || ta_check_index(scan, TA_BLUE)) &&
                ta_check_fields(scan);
}

static enum ta_verdict scan_once(const struct ta_heap_view *view, void (*check)(void *scan),
                                 struct ta_violation *violation, bool quiet) {
  struct ta_scan scan = {
      .view = view, .violation = quiet ? NULL : violation, .spans = make_spans(view)};
  if (scan.spans == NULL)
    return TA_NO_MEMORY;
  if (quiet)
    view->run(check, &scan);
  else
    check(&scan);
  scan.violation = violation;
  if (quiet && scan.sound)
    ta_show_outside_fields(&scan);
  free(scan.spans);
  return scan.sound ? TA_SOUND : TA_VIOLATED;
}

enum ta_verdict ta_scan_heap(const struct ta_heap_view *view, void (*check)(void *scan),
                             struct ta_violation *violation) {
  if (!check_chunks(view, violation))
    return TA_VIOLATED;
  if (view->run != NULL && scan_once(view, check, violation, true) == TA_SOUND)
    return TA_SOUND;
  return scan_once(view, check, violation, false);
}

enum ta_verdict ta_check_heap(const struct ta_heap_view *view, struct ta_violation *violation) {
  return ta_scan_heap(view, check_all, violation);
}
