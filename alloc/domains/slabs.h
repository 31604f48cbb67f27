/* Slabs: the pieces of 64 KiB in which the depot lends memory to heaps. One leaf of the index
 * covers each. */
#ifndef TREEALLOC_ALLOC_DOMAINS_SLABS_H
#define TREEALLOC_ALLOC_DOMAINS_SLABS_H

#include "alloc/arena.h"
#include "alloc/radix.h"

enum {
  TA_SLAB_LOG = TA_LEAF_LOG,
  TA_SLAB_BYTES = 1 << TA_SLAB_LOG,
  TA_SLAB_WORDS = TA_SLAB_BYTES / sizeof(ta_word),
  TA_UNIT_SLABS = TA_UNIT_BYTES / TA_SLAB_BYTES,
  TA_HUGE_PAGE_SLABS = TA_HUGE_PAGE_BYTES / TA_SLAB_BYTES,
};

static inline size_t ta_slabs_for(size_t words) {
  return (words + TA_SLAB_WORDS - 1) / TA_SLAB_WORDS;
}

/* Adjacent slabs. */
struct ta_slabs {
  ta_word *start; /* NULL if there are none */
  size_t count;
};

/* Where the depot's slabs are, and have gone. depot.h explains the terms. */
struct ta_depot_figures {
  size_t lent_slabs, warm_slabs;
  size_t annexed_slabs; /* as much as the heaps have from malloc: see annex.h */
  size_t peak_slabs;    /* the most that was ever lent and annexed together */
  size_t given_back_bytes;
  uint64_t unmappings;
};

#endif
