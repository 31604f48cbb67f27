/* Joining chunks for a compaction, and parting them again.
 *
 * For each block that it moves, the runtime's compactor may search the list of chunks from its
 * start. So the adjacent chunks that the blocks will fill are made one beforehand. A seam is the
 * place where one of them began. Only whole chunks can leave the heap, so a chunk is parted again
 * at a seam that has come to lie in a large hole.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_SEAMS_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_SEAMS_H

#include "alloc/arena.h"

/* Joins what it can of the first chunks that have room for `live_words`. The index is empty. */
void ta_seams_join(size_t live_words);

/* Parts the chunks at every seam in a large hole. Neither the marker nor the sweeper has a place in
 * the list of chunks. */
void ta_seams_part(void);

/* The memory of a chunk has left the heap. */
void ta_seams_forget(struct ta_mapping mapping);

#endif
