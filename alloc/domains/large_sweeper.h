/* Sweeping for OCaml 5's large blocks. A leaf has few of those, and often only a part of one, so
 * the work that sweeper.h does for each leaf would cost more than the blocks do. This sweeper
 * ignores leaves. One step passes some live blocks, and then the run of free space after them:
 *
 *    before   | live | live | dead | hole | dead | live |
 *    after    | live | live |        hole        | live |
 *             ^ cursor                           ^ result
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_LARGE_SWEEPER_H
#define TREEALLOC_ALLOC_DOMAINS_LARGE_SWEEPER_H

#include "alloc/domains/sweeper.h"

/* A step visits no block that is this far from its start. */
enum { TA_LARGE_STEP_WORDS = 4 * TA_LEAF_WORDS };

/* As ta_sweep_leaf, for one step. A step also ends at a header that starts a leaf, because the
 * chunk may end there. A run that is only fragments stays as it is, unless it follows a hole. */
ta_word *ta_sweep_large(struct ta_heap *heap, ta_word *cursor, enum ta_colour dead,
                        struct ta_swept *swept);

#endif
