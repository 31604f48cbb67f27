/* A space: one ta_heap over slabs from the depot, with the sweeper's place in it.
 *
 * The leaves of the index are the only list of its slabs. A chunk is just a run of adjacent ones,
 * so chunks join and part by themselves as slabs come and go:
 *
 *    slabs   |  ours   |  ours   |  ours   | another's |  ours   |
 *    blocks  | live |hole| live, across |hole|         | live  |f|
 *            '------------ a chunk ----------'         '- a chunk'
 *
 * Headers tile each chunk. Free space is coalesced as in sweep.h, except that where two slabs meet,
 * a hole may wait for the next sweep to be joined to another, and a fragment may stay apart.
 *
 * A giant block, of 512 KiB or more, gets slabs of its own, and no leaves for its middle: the leaf
 * of its header bridges them. No header can be there while it lives, and when it dies those slabs
 * go straight to the depot. So a giant costs the same whatever its size, also if it is never
 * touched.
 *
 * mixing.h says where in a space a block goes, and reclaim.h how the space is swept.
 *
 * One thread at a time uses a space. Others may meanwhile change the colour or the tag of its live
 * blocks, so the space reads their headers atomically and never writes them.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_SPACE_H
#define TREEALLOC_ALLOC_DOMAINS_SPACE_H

#include "alloc/domains/depot.h"
#include "alloc/domains/lanes.h"
#include "alloc/domains/sweeper.h"

enum { TA_GIANT_WORDS = 8 * TA_SLAB_WORDS };

/* How a space treats its slabs. */
struct ta_space_policy {
  size_t least_cut_slabs;  /* a hole gives slabs to the depot if it covers this many */
  size_t least_lane_slabs; /* a smaller space makes no lanes */
  bool is_for_large;       /* see heap.h */
};

struct ta_space {
  bool mixes;
  size_t used_words; /* in blocks that have not been swept away; the caller adds its own */
  size_t blocks;     /* likewise */
  struct ta_heap heap;
  uintptr_t last_hole;
  size_t slabs;
  struct ta_space_policy policy;
  bool has_lanes;          /* false only if it has none */
  size_t owed_words;       /* freed by small blocks outside the lanes, and not yet used by others */
  uintptr_t dissolved_end; /* lanes below this have been dissolved since their last sweep */
  size_t recent_words;     /* that ta_space_count has seen since the sweep began */
  bool has_recent_giant;   /* one has come or died since then */
  size_t kept_words;       /* so much free space may keep its slabs: see reclaim.h */
  const ta_word *top;      /* no slab of the space has been higher */
  ta_word *cursor;         /* the next header to sweep, or NULL if the sweep has ended */
  const ta_word *sweep_end;
  struct ta_depot *depot;
};

struct ta_chunk {
  ta_word *start, *end; /* NULL if there is none */
};

/* `space` must stay where it is from now on. */
void ta_space_init(struct ta_space *space, struct ta_depot *depot, struct ta_node_source source,
                   struct ta_space_policy policy);

/* Adds slabs with room for a block of `words`, and more in proportion to the space's size, and
 * allocates the block as ta_space_place does. Returns NULL if `source` has no slabs, or if there
 * is no memory for the index. */
ta_word *ta_space_grow(struct ta_space *space, size_t words, enum ta_source source,
                       enum ta_use use);

/* Allocates a dense block in a hole, or else in new slabs, and counts it. Unlike ta_local_allocate,
 * this never sweeps, and the caller chooses the space. NULL as for ta_space_grow. */
ta_word *ta_space_allocate(struct ta_space *space, size_t words, enum ta_source source);

/* Counts a new block. */
static inline void ta_space_count(struct ta_space *space, size_t words) {
  space->used_words += words;
  space->blocks++;
  space->recent_words += words;
  space->has_recent_giant |= words >= TA_GIANT_WORDS;
}

/* Hands the depot some slabs in which the index has no hole. */
void ta_space_bring_back(struct ta_space *space, struct ta_slabs slabs);

/* Moves all of `other`, which has been swept, into `space`. ta_radix_align has succeeded on their
 * indexes. */
void ta_space_absorb(struct ta_space *space, struct ta_space *other);

/* `address` if it is in a slab of the space, or else the start of the next chunk, or NULL. */
ta_word *ta_space_first_from(const struct ta_space *space, const ta_word *address);

/* The lowest chunk from `address` up. `address` is NULL or the end of another chunk. */
struct ta_chunk ta_space_chunk_from(const struct ta_space *space, const ta_word *address);

/* Runs the finaliser of every block, live or dead. */
void ta_space_finalise_all(const struct ta_space *space);

/* Forgets every block, and brings all slabs back to the depot. */
void ta_space_empty(struct ta_space *space);

/* Whether a header of a space is that of a block, and not of free space. */
static inline bool ta_space_is_block(ta_word header) {
  return ta_words(header) > 1 && !ta_is_unmarkable_hole(header);
}

/* A host may split a filler off the end of a new block, as the checker does for a red zone. The
 * sweeper leaves one of two words or more alone. Its words count as used, but it counts as no
 * block, so the host joins it to its block again before that is swept away. */
static inline ta_word ta_filler_header(size_t words) {
  return ta_header(words, TA_UNMARKABLE, TA_ABSTRACT_TAG);
}

static inline bool ta_space_is_filler(ta_word header) {
  return header == ta_filler_header(ta_words(header));
}

#endif
