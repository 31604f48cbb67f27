/* Which huge pages of the arena are resident, and for how long each has been of no use. From that
 * the model knows which pages may be purged, and which have to be. */
#ifndef TREEALLOC_FUZZ_MODEL_PAGES_H
#define TREEALLOC_FUZZ_MODEL_PAGES_H

#include "fuzz/model/model.h"

enum { MODEL_PAGES = 256 };

enum model_residence { MODEL_MAYBE_RESIDENT, MODEL_RESIDENT, MODEL_PURGED };

/* Starts all zero, but for `base`. */
struct model_pages {
  uintptr_t base;
  struct model_page {
    enum model_residence residence;
    unsigned idle_sweeps; /* how many in a row began with nothing of use in the page */
  } pages[MODEL_PAGES];
};

/* A sweep is about to begin. Every block that was made since the last one began is still there. */
void model_pages_survey(struct model_pages *pages, const struct model *model);

/* Fails unless these are whole pages that hold nothing, have long held nothing, and have not been
 * purged since. */
void model_pages_purge(struct model_pages *pages, const struct model *model, const void *start,
                       size_t bytes);

void model_pages_unmap(struct model_pages *pages, const void *start, size_t bytes);

/* A compaction may write anywhere. */
void model_pages_compact(struct model_pages *pages);

/* How many pages are purged, and still idle. */
size_t model_pages_purged(const struct model_pages *pages, const struct model *model);

/* How many pages are resident, though they have been idle for long enough to go. */
size_t model_pages_overdue(const struct model_pages *pages, const struct model *model);

#endif
