/* What the checker needs from the allocator under OCaml 5's major heap, which the runtime calls the
 * shared heap. Everything else in this folder holds for any allocator. stock/ keeps this contract
 * for the runtime's own.
 *
 * An allocator's folder also
 * - defines these functions of integration/common/checker/host_major.h: ta_major_holds,
 * ta_major_each_range, ta_major_words, ta_major_used_words, ta_major_walk and ta_compaction_left;
 * - takes over compaction, so that the history follows each block that moves.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHARED_HEAP_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHARED_HEAP_H

#include "integration/common/family.h"

/* The allocator's name, for the line that the option stats=1 prints. */
extern const char ta_shared_heap_name[];

/* The runtime has just allocated `words + zone_words` at `block`, as one block. This makes the
 * first `words` a block of the same tag and colour, and the rest its red zone. Valgrind is muted.
 */
void ta_shared_heap_add_zone(ta_word *block, size_t words, size_t zone_words);

/* Checks the allocator's own record of free memory, and shows `visit` each block that the allocator
 * does not take for free, with the most words that the block can have at its place. Unlike
 * ta_major_walk it goes by the headers, so it also meets dead blocks that have yet to be swept. No
 * other domain may be running, and Valgrind must be muted. */
typedef void ta_used_block_visitor(ta_word *block, size_t room_words, void *context);
void ta_shared_heap_each_used(ta_used_block_visitor *visit, void *context);

/* The headers just before and after a block, for a report. Either is NULL if there is none. */
struct ta_adjacent {
  const ta_word *previous, *next;
};
struct ta_adjacent ta_shared_heap_adjacent(const ta_word *block);

#endif
