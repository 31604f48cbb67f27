#include "fuzz/model/pages.h"

#include "alloc/trim.h"

static const ta_word *start_of(const struct model_pages *pages, size_t page) {
  return (const ta_word *)(pages->base + page * TA_HUGE_PAGE_BYTES);
}

static size_t page_of(const struct model_pages *pages, const void *address) {
  return ((uintptr_t)address - pages->base) / TA_HUGE_PAGE_BYTES;
}

/* A page is idle if it lies in one hole, and has neither that hole's header nor its link. */
static void find_idle(const struct model_pages *pages, const struct model *model,
                      bool idle[MODEL_PAGES]) {
  for (const ta_word *hole = model_next_hole(model, NULL); hole != NULL;
       hole = model_next_hole(model, hole))
    for (size_t page = page_of(pages, hole);
         page < MODEL_PAGES && start_of(pages, page + 1) <= hole + ta_words(*hole); page++)
      idle[page] = start_of(pages, page) >= hole + TA_MIN_HOLE_WORDS;
}

void model_pages_survey(struct model_pages *pages, const struct model *model) {
  bool idle[MODEL_PAGES] = {false};
  find_idle(pages, model, idle);
  for (size_t page = 0; page < MODEL_PAGES; page++) {
    if (idle[page])
      pages->pages[page].idle_sweeps++;
    else
      pages->pages[page] = (struct model_page){MODEL_MAYBE_RESIDENT, 0};
  }
  for (const struct model_block *block = model->blocks; block < model->blocks + model->block_count;
       block++)
    for (size_t page = page_of(pages, block->start);
         page < MODEL_PAGES && start_of(pages, page) < block->start + block->words; page++)
      pages->pages[page].residence = MODEL_RESIDENT;
}

void model_pages_purge(struct model_pages *pages, const struct model *model, const void *start,
                       size_t bytes) {
  if (((uintptr_t)start | bytes) % TA_HUGE_PAGE_BYTES != 0)
    model_fail("purging %zu bytes at %p splits a huge page", bytes, start);
  bool idle[MODEL_PAGES] = {false};
  find_idle(pages, model, idle);
  for (size_t page = page_of(pages, start);
       page < MODEL_PAGES && page < page_of(pages, (const char *)start + bytes); page++) {
    if (!idle[page])
      model_fail("page %zu was purged with a block, a header or a link in it", page);
    if (pages->pages[page].idle_sweeps < TA_TRIM_SURVEYS)
      model_fail("page %zu was purged after %u idle sweeps", page, pages->pages[page].idle_sweeps);
    if (pages->pages[page].residence == MODEL_PURGED)
      model_fail("page %zu was purged again, with no use in between", page);
    pages->pages[page].residence = MODEL_PURGED;
  }
}

void model_pages_unmap(struct model_pages *pages, const void *start, size_t bytes) {
  for (size_t page = page_of(pages, start);
       page < MODEL_PAGES && page <= page_of(pages, (const char *)start + bytes - 1); page++)
    pages->pages[page].residence = MODEL_MAYBE_RESIDENT;
}

void model_pages_compact(struct model_pages *pages) {
  *pages = (struct model_pages){.base = pages->base};
}

size_t model_pages_purged(const struct model_pages *pages, const struct model *model) {
  bool idle[MODEL_PAGES] = {false};
  find_idle(pages, model, idle);
  size_t count = 0;
  for (size_t page = 0; page < MODEL_PAGES; page++)
    count += idle[page] && pages->pages[page].residence == MODEL_PURGED;
  return count;
}

size_t model_pages_overdue(const struct model_pages *pages, const struct model *model) {
  bool idle[MODEL_PAGES] = {false};
  find_idle(pages, model, idle);
  size_t count = 0;
  for (size_t page = 0; page < MODEL_PAGES; page++)
    count += idle[page] && pages->pages[page].residence == MODEL_RESIDENT &&
             pages->pages[page].idle_sweeps >= TA_TRIM_SURVEYS;
  return count;
}
