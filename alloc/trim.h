/* Giving memory back without compaction: how much heap to keep, and which pages to purge.
 *
 * Both go by surveys taken as each sweep starts, when the heap is at its fullest. A block lives at
 * least until the next survey, so a page that two surveys in a row find free was not used between
 * them. Acting only on several surveys keeps a steady program from faulting its heap in again,
 * and backoff.h does the same for one whose needs come and go.
 */
#ifndef TREEALLOC_ALLOC_TRIM_H
#define TREEALLOC_ALLOC_TRIM_H

#include "alloc/arena.h"
#include "alloc/backoff.h"
#include "alloc/heap.h"

enum {
  TA_TRIM_SURVEYS = 3,
  TA_TRIM_SLACK_WORDS = 1 << 19,
  TA_ARENA_HUGE_PAGES = 1 << (TA_ARENA_LOG - TA_HUGE_PAGE_LOG),
};

/* Starts all zero. */
struct ta_trim {
  uint64_t surveys;
  size_t used_words[TA_TRIM_SURVEYS];
  size_t due_pages;    /* no fewer than the pages that wait to be purged */
  size_t purged_pages; /* that the last survey found idle, and that are purged by now */
  size_t purged_bytes; /* ever */
  struct ta_backoff backoff;
  /* Pages are purged at the size of a huge page, because purging less would split one. */
  struct ta_idle_page {
    uint16_t last_survey; /* the last that found it inside a hole */
    uint8_t surveys;      /* how many in a row did, up to TA_TRIM_SURVEYS */
    bool purged : 1;
    bool untouched : 1; /* since it was mapped, so there is nothing to purge */
  } pages[TA_ARENA_HUGE_PAGES];
};

/* Notes a mapping that the arena has just made. */
void ta_trim_note_untouched(struct ta_trim *trim, const struct ta_arena *arena,
                            struct ta_mapping mapping);

/* Takes the survey for a heap of `heap_words`, whose program has done `work_words` since the last
 * (see backoff.h). One step for each 2 MiB of large holes. */
void ta_trim_survey(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                    size_t heap_words, size_t work_words);

/* Counts the purged pages again, after chunks have left the heap. */
void ta_trim_recount(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena);

/* What the arena has mapped, less the purged pages. */
size_t ta_trim_footprint_words(const struct ta_trim *trim, const struct ta_arena *arena);

/* The size below which the heap should not shrink: half as much again as recent surveys found in
 * use, and some slack; or what is held, if that is more. */
size_t ta_trim_words_to_keep(const struct ta_trim *trim);

/* Purges at most `pages` of those that stayed unused and still are. It keeps a footprint of
 * ta_trim_words_to_keep, less the slack: a heap of large blocks has idle pages that it needs again
 * a little later. */
void ta_trim_purge(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                   size_t pages);

/* Discards what the surveys found about pages, after a compaction has written over them. */
void ta_trim_forget_pages(struct ta_trim *trim);

#endif
