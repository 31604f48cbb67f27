/* Reclaiming a space: taking the sweeper through its chunks, and the empty slabs to the depot.
 *
 * A space for large blocks may *keep* empty slabs, while it has at most one and a half times as
 * much free as it allocated in the last cycle. A program that goes through buffers of about a slab
 * would otherwise pay for the depot and the index with each. Its buffers would also land at new
 * offsets every time, and so touch ever more pages. A space with recent giants keeps nothing,
 * because those need the long runs that slabs form in the depot.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_RECLAIM_H
#define TREEALLOC_ALLOC_DOMAINS_RECLAIM_H

#include "alloc/domains/space.h"

/* Makes all of the space unswept. */
void ta_space_begin_sweep(struct ta_space *space);

/* Takes one step of sweeper.h or large_sweeper.h in a space whose `cursor` is set, and fills in
 * `swept`. Returns how many words it has passed, those of holes included. */
size_t ta_space_sweep_step(struct ta_space *space, enum ta_colour dead, struct ta_swept *swept);

/* If the sweep has ended, gives the depot the long runs of slabs that were kept. Returns whether
 * there were any. */
bool ta_space_shed(struct ta_space *space);

#endif
