/* What the checker needs from the allocator under OCaml 5's major heap, which the runtime calls the
 * shared heap. Everything else in this folder holds for any allocator. stock/ keeps this contract
 * for the runtime's own, and tree/ for ours. The build takes one of the two.
 *
 * An allocator's folder also
 * - defines these functions of integration/common/checker/host_major.h: ta_major_holds,
 * ta_major_each_range, ta_major_words, ta_major_used_words, ta_major_walk and ta_compaction_left;
 * - takes over compaction, so that the history follows each block that moves.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHARED_HEAP_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_SHARED_HEAP_H

#include "integration/common/family.h"

/* Prints the line of the option stats=1, unless the allocator does so itself. */
void ta_shared_heap_print_stats(uint64_t allocations);

/* Allocates `words + zone_words` as one block, or returns NULL. Valgrind is muted. */
ta_word *ta_shared_heap_allocate(struct caml_heap_state *heap, size_t words, size_t zone_words,
                                 unsigned tag);

/* Makes the first `words` of that block a block of the same tag and colour, and the rest its red
 * zone. Valgrind is muted. */
void ta_shared_heap_add_zone(ta_word *block, size_t words, size_t zone_words);

/* These stand for caml_cycle_heap and caml_sweep. Valgrind is muted. */
void ta_shared_heap_start_cycle(struct caml_heap_state *heap);
intnat ta_shared_heap_sweep(struct caml_heap_state *heap, intnat budget_words);

/* Checks the allocator's own record of free memory, and shows `visit` each block that the allocator
 * does not take for free, with the most words that the block can have at its place. Unlike
 * ta_major_walk it also meets any dead blocks that have yet to be swept. No
 * other domain may be running, and Valgrind must be muted. */
typedef void ta_used_block_visitor(ta_word *block, size_t room_words, void *context);
void ta_shared_heap_each_used(ta_used_block_visitor *visit, void *context);

/* The headers just before and after a block, for a report. Either is NULL if there is none. */
struct ta_adjacent {
  const ta_word *previous, *next;
};
struct ta_adjacent ta_shared_heap_adjacent(const ta_word *block);

#endif
