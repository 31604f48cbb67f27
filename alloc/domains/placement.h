/* Placement: whether a heap's bulky blocks get their memory from malloc, or from its slabs.
 *
 * A block is *bulky* if it fills a slab. Its cost depends on where it lies, and on whether the
 * program writes all of it, which it often does not with a string or an array of floats:
 *
 *                   from malloc (annex.h)                in slabs
 *   hardly written  as on the stock heap                 slower, and reuse touches ever more pages
 *   written         as on the stock heap, where malloc   faulted in once, so up to several times
 *                   may give it back in every cycle      quicker, but bigarrays cannot share it
 *
 * So bulky blocks come from malloc until that proves costly. One in every few is a *sample*. If it
 * lay in memory that was not resident, although the annex had been larger, and the program then
 * wrote it, slabs would have spared those faults. Once such faults come to a few times the size of
 * all large blocks, bulky ones go to slabs. There each sample gets a mark. If the marks survive,
 * the blocks come from malloc again.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_PLACEMENT_H
#define TREEALLOC_ALLOC_DOMAINS_PLACEMENT_H

#include "alloc/domains/annex.h"
#include "alloc/domains/space.h"

struct ta_placement {
  bool prefers_slabs;
  bool finds_unwritten; /* the program did not write the last sample */
  size_t gain_words;    /* the evidence for slabs */

  const ta_word *sample; /* the header of the latest one, or NULL once it has been judged */
  size_t sample_words;
  uint32_t samples;        /* ever */
  uint32_t skipped, pause; /* blocks since the last, and how many more than usual to skip */

  struct ta_annex *annex;
  const struct ta_space *fixed;
};

/* What the last domain to end had learnt. A short domain could never gather enough evidence by
 * itself. Starts all zero. */
struct ta_legacy {
  struct ta_placement placement; /* has no sample, and its other pointers mean nothing */
  size_t record_slabs;
};

/* Makes the placement of a new heap. */
void ta_placement_inherit(struct ta_placement *placement, const struct ta_legacy *legacy,
                          struct ta_annex *annex, const struct ta_space *fixed);

/* Call as a heap closes. It judges the last sample. */
struct ta_legacy ta_placement_bequeath(struct ta_placement *placement);

/* A huge array of values does not count as bulky, since it gains from the depot's huge pages. */
static inline bool ta_is_bulky(size_t words, enum ta_use use) {
  return words >= TA_SLAB_WORDS && (use == TA_SPARSE || words < TA_HUGE_BLOCK_WORDS);
}

enum ta_place {
  TA_IN_ANNEX,
  TA_IN_SLABS,
  TA_ONLY_IN_ANNEX, /* the block is too large for new slabs, whatever the samples show */
};

/* Call once for each bulky block. */
enum ta_place ta_placement_choose(struct ta_placement *placement, size_t words);

/* Takes note of a new bulky block, which lies TA_IN_ANNEX or TA_IN_SLABS as was chosen. This may
 * write to any of its fields. */
void ta_placement_note(struct ta_placement *placement, ta_word *block, size_t words);

/* Call before each sweep. It lets go of the sample if that is of the colour `dead`. */
void ta_placement_begin_sweep(struct ta_placement *placement, enum ta_colour dead);

/* A spare that is hardly written costs no memory, and keeps malloc from shrinking and regrowing. */
static inline enum ta_fate ta_placement_fate(const struct ta_placement *placement) {
  if (placement->prefers_slabs)
    return TA_PURGE_AND_FREE;
  return placement->finds_unwritten ? TA_SPARE_OR_FREE : TA_FREE;
}

#endif
