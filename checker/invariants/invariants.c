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

/* Every search by address relies on this. */
static bool check_chunks(const struct ta_heap_view *view, struct ta_violation *violation) {
  uintptr_t floor = 0;
  for (size_t i = 0; i < view->chunk_count; i++) {
    const struct ta_chunk *chunk = &view->chunks[i];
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

static size_t bitmap_bytes(const struct ta_chunk *chunk) {
  return (chunk->words + 63) / 64 * sizeof(uint64_t);
}

/* The spans and then all their bits, in one piece of memory. */
static struct ta_span *make_spans(const struct ta_heap_view *view) {
  size_t bytes = (view->chunk_count + 1) * sizeof(struct ta_span);
  for (size_t i = 0; i < view->chunk_count; i++)
    bytes += bitmap_bytes(&view->chunks[i]);
  struct ta_span *spans = calloc(1, bytes);
  if (spans == NULL)
    return NULL;
  char *bits = (char *)(spans + view->chunk_count);
  for (size_t i = 0; i < view->chunk_count; i++) {
    const struct ta_chunk *chunk = &view->chunks[i];
    spans[i] =
        (struct ta_span){(uintptr_t)chunk->start, chunk->words * sizeof(ta_word), (uint64_t *)bits};
    bits += bitmap_bytes(chunk);
  }
  return spans;
}

enum ta_verdict ta_check_heap(const struct ta_heap_view *view, struct ta_violation *violation) {
  if (!check_chunks(view, violation))
    return TA_VIOLATED;
  struct ta_scan scan = {.view = view, .violation = violation, .spans = make_spans(view)};
  if (scan.spans == NULL)
    return TA_NO_MEMORY;
  const bool sound = ta_check_blocks(&scan) && (view->tree == NULL || ta_check_index(&scan)) &&
                     ta_check_fields(&scan);
  free(scan.spans);
  return sound ? TA_SOUND : TA_VIOLATED;
}
