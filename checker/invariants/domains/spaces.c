/* What a walk over the headers of a space can tell. ../index.c then checks the space's index. */
#include "checker/invariants/domains/world.h"

#include "checker/invariants/scan.h"

#include <inttypes.h>
#include <stdlib.h>

struct space_view {
  struct ta_heap_view heap; /* first, so that a scan's view leads back here */
  const struct ta_space *space;
};

struct tally {
  size_t hole_words, used_words, blocks;
  bool met_cursor;
};

static bool walk_chunk(struct ta_scan *scan, const struct ta_span *span, struct tally *tally) {
  const ta_word *const end = (const ta_word *)(span->start + span->bytes);
  ta_word header = 0;
  for (const ta_word *block = (const ta_word *)span->start; block < end;
       block += ta_words(header)) {
    const bool after_hole = ta_is_unmarkable_hole(header);
    header = *block;
    const size_t words = ta_words(header);
    const bool is_hole = ta_is_unmarkable_hole(header);
    if (words > (size_t)(end - block) || (is_hole && words < TA_MIN_HOLE_WORDS))
      return ta_scan_fail(scan, TA_TILING, block,
                          "the header %#" PRIxPTR " claims %zu words, where its chunk has %td left",
                          header, words, end - block);
    if (after_hole && (is_hole || header == TA_FRAGMENT) && (uintptr_t)block % TA_SLAB_BYTES != 0 &&
        block != scan->view->cursor)
      return ta_scan_fail(scan, TA_COALESCED, block, "a %s directly follows a hole within a slab",
                          is_hole ? "hole" : "fragment");
    tally->met_cursor |= block == scan->view->cursor;
    if (is_hole) {
      tally->hole_words += words;
      ta_span_flip(span, block);
      scan->holes++;
    } else if (header != TA_FRAGMENT) {
      tally->used_words += words;
      tally->blocks += ta_space_is_block(header) && !ta_space_is_filler(header);
    }
  }
  return true;
}

static bool check_total(const struct ta_scan *scan, const size_t *total, size_t found,
                        const char *what) {
  return *total == found ||
         ta_scan_fail(scan, TA_FREE_TOTAL, total, "a space counts %zu %s, but its chunks have %zu",
                      *total, what, found);
}

static bool check_headers(struct ta_scan *scan) {
  const struct ta_space *const space = ((const struct space_view *)scan->view)->space;
  struct tally tally = {.met_cursor = space->cursor == NULL};
  for (size_t i = 0; i < scan->view->chunk_count; i++)
    if (!walk_chunk(scan, &scan->spans[i], &tally))
      return false;
  if (!tally.met_cursor)
    return ta_scan_fail(scan, TA_TILING, space->cursor, "the sweeper's cursor is not at a header");
  return check_total(scan, &space->heap.free_words, tally.hole_words, "free words") &&
         check_total(scan, &space->used_words, tally.used_words, "words in use") &&
         check_total(scan, &space->blocks, tally.blocks, "blocks");
}

static void check_all(void *argument) {
  struct ta_scan *scan = argument;
  scan->sound = check_headers(scan) && ta_check_index(scan, TA_UNMARKABLE);
}

static enum ta_verdict check_space(const struct ta_world_view *world, const struct ta_space *space,
                                   struct ta_violation *violation) {
  struct ta_chunk_view *const chunks = calloc(space->slabs + 1, sizeof *chunks);
  if (chunks == NULL)
    return TA_NO_MEMORY;
  struct space_view view = {
      {.chunks = chunks, .cursor = space->cursor, .tree = &space->heap, .run = world->run}, space};
  for (struct ta_chunk chunk = {0}; (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
    chunks[view.heap.chunk_count++] =
        (struct ta_chunk_view){chunk.start, (size_t)(chunk.end - chunk.start)};
  const enum ta_verdict verdict = ta_scan_heap(&view.heap, check_all, violation);
  free(chunks);
  return verdict;
}

enum ta_verdict ta_check_spaces(const struct ta_world_view *view, struct ta_violation *violation) {
  for (const struct ta_local *local = view->world->locals; local != NULL; local = local->next) {
    for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++) {
      const enum ta_verdict verdict = check_space(view, &local->spaces[kind], violation);
      if (verdict != TA_SOUND)
        return verdict;
    }
  }
  return TA_SOUND;
}
