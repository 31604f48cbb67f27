/* Giving memory back without compaction: how much heap to keep, and which pages to purge.
 *
 * Both go by surveys taken as each sweep starts, when the heap is at its fullest. A block lives at
 * least until the next survey, so a page that two surveys in a row find free was not used between
 * them. Acting only on several surveys keeps a steady program from faulting its heap in again.
 */
#ifndef TREEALLOC_ALLOC_TRIM_H
#define TREEALLOC_ALLOC_TRIM_H

#include "alloc/arena.h"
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
  size_t due_pages; /* no fewer than the pages that wait to be purged */
  size_t purged_bytes;
  /* Pages are purged at the size of a huge page, because purging less would split one. */
  struct ta_idle_page {
    uint16_t last_survey; /* the last that found it inside a hole */
    uint8_t surveys;      /* how many in a row did, up to TA_TRIM_SURVEYS */
    bool purged;
  } pages[TA_ARENA_HUGE_PAGES];
};

/* Takes the survey for a heap of `heap_words`. One step for each 2 MiB of large holes. */
void ta_trim_survey(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                    size_t heap_words);

/* The size below which the heap should not shrink: half as much again as recent surveys found in
 * use, and some slack. */
size_t ta_trim_words_to_keep(const struct ta_trim *trim);

/* Purges at most `pages` of those that stayed unused and still are. */
void ta_trim_purge(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                   size_t pages);

/* Discards what the surveys found about pages, after a compaction has written over them. */
void ta_trim_forget_pages(struct ta_trim *trim);

#endif
