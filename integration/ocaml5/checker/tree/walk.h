/* Walks over the tree's heaps, for ../shared_heap.h and host_major.h.
 *
 *   | header | fields ... | filler header | canary ... | header | ...
 *   '------ a block ------''------- its red zone ------'
 *
 * Headers have to tile each chunk, so a red zone has one of its own. It is a filler's
 * (alloc/domains/space.h): the sweeper leaves it alone, and it counts as no block. When the block
 * dies, the two become one dead block.
 *
 * An overflow destroys that header first. So our walks take the size of a zone from the history,
 * and the full check writes each such header anew before the allocator's own walks read it.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_WALK_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_TREE_WALK_H

#include "integration/ocaml5/backend.h"

/* The first heap that has any slab, if `local` is NULL; or else the next after `local`. Orphans are
 * included. Returns NULL after the last. No other domain may be running. */
struct ta_local *ta_next_heap(const struct ta_local *local);

/* Shows `visit` each block of a chunk that is live or in the quarantine, with the words from there
 * to the end of the chunk. `visit` may join its block to the red zone. Valgrind is muted. */
void ta_chunk_each_kept(struct ta_chunk chunk,
                        void (*visit)(ta_word *block, size_t room_words, void *context),
                        void *context);

/* major_gc.o calls this in place of caml_verify_heap_from_stw, which reads the headers of holes and
 * red zones. It mutes Valgrind. */
TA_SHARED __typeof__(caml_verify_heap_from_stw) treealloc_checker_verify;

#endif
