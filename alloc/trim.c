#include "alloc/trim.h"

#include "alloc/bounds.h"

enum { PAGE_WORDS = TA_HUGE_PAGE_BYTES / sizeof(ta_word) };

/* Runs through the arena's pages that lie wholly inside a hole, past its header and link. */
struct free_pages {
  struct ta_radix *radix;
  const struct ta_arena *arena;
  const ta_word *hole;
  size_t next, end;
};

static void enter_hole(struct free_pages *pages, const ta_word *hole) {
  pages->hole = hole;
  pages->next = pages->end = 0;
  if (hole != NULL && ta_arena_owns(pages->arena, hole)) {
    const uintptr_t base = pages->arena->base;
    pages->next = ((uintptr_t)(hole + 1) - base) / TA_HUGE_PAGE_BYTES + 1;
    pages->end = ((uintptr_t)(hole + ta_words(*hole)) - base) / TA_HUGE_PAGE_BYTES;
  }
}

static struct free_pages free_pages(struct ta_heap *heap, const struct ta_arena *arena) {
  struct free_pages pages = {.radix = &heap->holes.radix, .arena = arena};
  ta_heap_close_bump(heap);
  enter_hole(&pages, ta_tree_lowest_fit(pages.radix, PAGE_WORDS));
  return pages;
}

static bool next_page(struct free_pages *pages, size_t *page) {
  while (pages->next >= pages->end) {
    if (pages->hole == NULL)
      return false;
    enter_hole(pages, ta_tree_next_fit(pages->radix, pages->hole, PAGE_WORDS));
  }
  *page = pages->next++;
  return true;
}

static bool is_due(const struct ta_trim *trim, const struct ta_idle_page *page) {
  return page->last_survey == (uint16_t)trim->surveys && page->surveys == TA_TRIM_SURVEYS &&
         !page->purged && !page->untouched;
}

void ta_trim_note_untouched(struct ta_trim *trim, const struct ta_arena *arena,
                            struct ta_mapping mapping) {
  const uintptr_t offset = (uintptr_t)mapping.start - arena->base;
  for (size_t index = offset / TA_HUGE_PAGE_BYTES + 1;
       index < (offset + mapping.bytes) / TA_HUGE_PAGE_BYTES; index++)
    trim->pages[index] =
        (struct ta_idle_page){.last_survey = (uint16_t)trim->surveys, .untouched = true};
}

void ta_trim_survey(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                    size_t heap_words, size_t work_words) {
  const uint16_t previous = (uint16_t)trim->surveys++;
  const size_t used_words = heap_words - heap->free_words;
  trim->used_words[trim->surveys % TA_TRIM_SURVEYS] = used_words;
  trim->due_pages = trim->purged_pages = 0;
  struct free_pages pages = free_pages(heap, arena);
  for (size_t index = 0; next_page(&pages, &index);) {
    struct ta_idle_page *page = &trim->pages[index];
    if (page->last_survey != previous)
      *page = (struct ta_idle_page){0};
    page->last_survey = (uint16_t)trim->surveys;
    if (page->surveys < TA_TRIM_SURVEYS)
      page->surveys++;
    trim->due_pages += is_due(trim, page);
    trim->purged_pages += page->purged;
  }
  ta_backoff_cycle(&trim->backoff, ta_trim_footprint_words(trim, arena), used_words,
                   used_words + work_words);
}

void ta_trim_recount(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena) {
  trim->purged_pages = 0;
  struct free_pages pages = free_pages(heap, arena);
  for (size_t index = 0; next_page(&pages, &index);)
    trim->purged_pages += trim->pages[index].purged;
}

size_t ta_trim_footprint_words(const struct ta_trim *trim, const struct ta_arena *arena) {
  return arena->mapped_bytes / sizeof(ta_word) - trim->purged_pages * PAGE_WORDS;
}

/* Half as much again as recent surveys found in use, plus `slack_words`; or what is held. */
static size_t wanted_words(const struct ta_trim *trim, size_t slack_words) {
  size_t peak_words = 0;
  for (size_t i = 0; i < TA_TRIM_SURVEYS; i++)
    peak_words = ta_larger(peak_words, trim->used_words[i]);
  return ta_larger(peak_words + peak_words / 2 + slack_words, trim->backoff.held_words);
}

size_t ta_trim_words_to_keep(const struct ta_trim *trim) {
  return trim->surveys < TA_TRIM_SURVEYS ? SIZE_MAX : wanted_words(trim, TA_TRIM_SLACK_WORDS);
}

void ta_trim_purge(struct ta_trim *trim, struct ta_heap *heap, const struct ta_arena *arena,
                   size_t pages) {
  if (trim->due_pages == 0)
    return;
  struct free_pages candidates = free_pages(heap, arena);
  for (size_t index = 0; pages > 0;) {
    const size_t footprint_words = ta_trim_footprint_words(trim, arena);
    if (footprint_words < wanted_words(trim, 0) + PAGE_WORDS || !next_page(&candidates, &index)) {
      trim->due_pages = 0;
      return;
    }
    if (is_due(trim, &trim->pages[index])) {
      /* The system refuses for locked memory, and would again. */
      void *const start = (void *)(arena->base + index * TA_HUGE_PAGE_BYTES);
      if (ta_arena_purge((struct ta_mapping){start, TA_HUGE_PAGE_BYTES}))
        trim->purged_bytes += TA_HUGE_PAGE_BYTES;
      trim->pages[index].purged = true;
      trim->purged_pages++;
      ta_backoff_fell(&trim->backoff, footprint_words, footprint_words - PAGE_WORDS);
      pages--;
    }
  }
}

void ta_trim_forget_pages(struct ta_trim *trim) {
  /* A survey that finds nothing breaks every run. It repeats the last figure of use. */
  const size_t used_words = trim->used_words[trim->surveys % TA_TRIM_SURVEYS];
  trim->used_words[++trim->surveys % TA_TRIM_SURVEYS] = used_words;
  trim->due_pages = trim->purged_pages = 0;
}
