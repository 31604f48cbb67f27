/* The first half of a compaction: empties the sparsest slabs of a domain's movable space into the
 * holes of the others.
 *
 * It runs as a cycle begins, with the world stopped, so each block is either live or dead. A block
 * that has moved looks dead: it has the dead colour and no finaliser, and its field 0 holds its new
 * address. Since nothing live points to a block that really is dead, the host can mend each pointer
 * with ta_evacuation_forward. An ordinary sweep then frees the slabs.
 *
 * A slab is emptied only if its blocks fit in holes elsewhere, or if its own holes are too small
 * for the heap's blocks. And none is, unless a sixty-fourth of the space is then free. So a heap
 * that is already compact stays as it is.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_EVACUATE_H
#define TREEALLOC_ALLOC_DOMAINS_EVACUATE_H

#include "alloc/domains/world.h"

/* What all domains share during one compaction. It starts all zero. */
struct ta_evacuation {
  bool moved_any;
  /* The slabs that a moved block lay in. Most pointers lead elsewhere, and testing a bit saves
   * reading a header from memory. */
  uint64_t slabs[TA_DEPOT_SLABS / 64];
};

/* Moves blocks of a heap that has just begun a cycle. Domains may do so side by side. If memory
 * runs out, the remaining blocks stay where they are. */
void ta_evacuate(struct ta_evacuation *evacuation, struct ta_local *local);

/* Once every pointer has been mended: sweeps the whole heap, which frees the emptied slabs. The
 * cycle's own sweep still follows, because the GC paces the cycle by that work. */
void ta_evacuation_sweep(struct ta_local *local);

/* Makes `evacuation` all zero again, for the next compaction. */
void ta_evacuation_clear(struct ta_evacuation *evacuation, struct ta_world *world);

/* The present value of a field or root, whatever it held before the evacuation. */
static inline ta_word ta_evacuation_forward(const struct ta_evacuation *evacuation,
                                            const struct ta_world *world, ta_word value) {
  const size_t slab = ta_depot_slab_of(&world->depot, value);
  if (slab >= TA_DEPOT_SLABS || (evacuation->slabs[slab / 64] >> slab % 64 & 1) == 0 ||
      value % 2 != 0)
    return value;
  /* A pointer into a closure has a header of its own, whose size is its distance from the start. */
  const ta_word *fields = (const ta_word *)value;
  const size_t offset_words = ta_tag(fields[-1]) == TA_INFIX_TAG ? ta_words(fields[-1]) - 1 : 0;
  fields -= offset_words;
  return ta_colour(fields[-1]) == world->dead ? fields[0] + offset_words * sizeof(ta_word) : value;
}

#endif
