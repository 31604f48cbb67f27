/* The major heap of one domain of OCaml 5: allocating in it, and sweeping it.
 *
 * C code may rely on a block of more than 128 words never moving. Such blocks have a space of their
 * own, so that they cannot pin the slabs that a compaction wants to empty. A small block goes there
 * only when the system has just refused more memory. Some large blocks lie in neither space, but in
 * the annex (placement.h).
 *
 * Only the thread that holds the domain calls these functions, and none of them takes a lock unless
 * slabs come or go. world.h opens and closes heaps, and starts their cycles.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_LOCAL_H
#define TREEALLOC_ALLOC_DOMAINS_LOCAL_H

#include "alloc/domains/mixing.h"
#include "alloc/domains/placement.h"
#include "alloc/domains/reclaim.h"

enum ta_space_kind { TA_MOVABLE, TA_FIXED, TA_SPACES };

enum { TA_MOST_MOVABLE_WORDS = 128 };

/* What Gc.stat shows. Words that are neither used nor free are fragments. The annex counts as a
 * full part of the fixed space. */
struct ta_figures {
  size_t words, free_words;
  size_t used_words[TA_SPACES], blocks[TA_SPACES];
};

struct ta_local {
  struct ta_space spaces[TA_SPACES];
  uint64_t allocations; /* ever, but for the blocks that the heap has now */
  /* Sweeping since the host last took these two: as work for the GC's pacing, and words freed. */
  size_t work_words, freed_words;
  size_t rebate_words; /* earned and not yet used: see ta_discount */
  /* The system has refused a small block. This many more take any hole before it is asked again. */
  size_t spared_requests;
  struct ta_world *world;
  struct ta_annex annex;
  struct ta_placement placement;

  /* These belong to world.c. */
  struct ta_local *next;
  uint64_t cycle;                /* the last that it has begun */
  uint64_t allocations_at_cycle; /* as that cycle began */
  bool is_orphan, is_heir;
  struct ta_figures unsampled; /* adopted since the host last asked for the figures */
};

static inline struct ta_space *ta_local_space(struct ta_local *local, size_t words) {
  return &local->spaces[words > TA_MOST_MOVABLE_WORDS ? TA_FIXED : TA_MOVABLE];
}

/* Returns the place for the header of a new block of `words` (two or more), or NULL if there is no
 * memory. The caller writes the header before it calls any other function here.
 *
 * If no hole fits, this takes warm slabs, then sweeps for a bounded time, then takes the slabs
 * that were kept for large blocks, then adopts an orphan, then mixes sizes, then takes what guests
 * have left idle, and only then asks the system. So finalisers of custom blocks may run. */
ta_word *ta_local_allocate(struct ta_local *local, size_t words, enum ta_use use);

/* The common cases of ta_local_allocate, for inlining. NULL only means that it has to be called. */
static inline __attribute__((always_inline)) ta_word *
ta_local_allocate_quickly(struct ta_local *local, size_t words) {
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  struct ta_heap *const heap = &space->heap;
  ta_word *block = NULL;
  if (words > TA_MOST_LANE_WORDS)
    block = words > TA_MOST_MOVABLE_WORDS ? NULL : ta_heap_allocate_quickly(heap, words);
  else if (heap->holes.buckets.lowest[words] != NULL)
    block = ta_lanes_take(heap, words);
  else
    block = ta_space_bump_small(space, words);
  if (block != NULL) {
    space->used_words += words;
    space->blocks++;
  }
  return block;
}

/* Sweeps until `work_words` has grown by `budget_words`, or up to a step's worth more, or until the
 * sweep has ended. Returns the work done, which is less than the budget only in the last case. */
size_t ta_local_sweep(struct ta_local *local, size_t budget_words);

/* Takes work out of `work_words` for a slice of the host's, and sweeps if there is too little.
 * Returns that work, which is less than the budget only if the sweep has ended and all is taken.
 *
 * So a search for room frees memory early, but the host sees the sweep end at its own pace. OCaml
 * 5.5 takes its next snapshot at that moment, and an earlier one would keep more garbage. */
size_t ta_local_pace_sweep(struct ta_local *local, size_t budget_words);

/* Makes all of a heap unswept. The last sweep has ended. */
void ta_local_begin_sweep(struct ta_local *local);

static inline bool ta_local_has_swept_spaces(const struct ta_local *local) {
  return local->spaces[TA_MOVABLE].cursor == NULL && local->spaces[TA_FIXED].cursor == NULL;
}

static inline bool ta_local_is_swept(const struct ta_local *local) {
  return ta_local_has_swept_spaces(local) && local->annex.guests[TA_UNSWEPT] == NULL;
}

static inline size_t ta_local_blocks(const struct ta_local *local) {
  return local->spaces[TA_MOVABLE].blocks + local->spaces[TA_FIXED].blocks + local->annex.blocks;
}

static inline uint64_t ta_local_allocations(const struct ta_local *local) {
  return local->allocations + ta_local_blocks(local);
}

/* Runs the finaliser of every block, live or dead, and gives up all of the heap's memory. */
void ta_local_destroy(struct ta_local *local);

struct ta_figures ta_local_figures(const struct ta_local *local);

#endif
