/* The memory under the runtime's own shared heap.
 *
 * The runtime keeps each block of up to 128 words in a pool, which is 32 KiB of equal slots from
 * mmap, and gets each larger block from malloc. A "lot" is the memory of one pool or of one large
 * block. The checker supplies every lot in place of mmap and malloc, so that it can tell whether an
 * address is in the heap, and walk the heap, without the runtime's private lists.
 *
 *   a pool:         | the runtime's bookkeeping | slot | slot | ... | slot |
 *   a large block:  | the runtime's bookkeeping | one slot                 |
 *
 * Any domain may call these functions. This module also defines those of host_major.h that ask
 * where the heap's memory is and how large it is.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_STOCK_LOTS_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_STOCK_LOTS_H

#include "integration/common/family.h"

/* shared_heap.o calls these four in place of malloc, free, caml_mem_map and caml_mem_unmap. A pool
 * that is given back stays protected until it is used again, so a stale pointer into it faults. */
TA_SHARED void *treealloc_checker_take_large(size_t bytes);
TA_SHARED void treealloc_checker_give_large(void *memory);
TA_SHARED void *treealloc_checker_take_pool(uintnat bytes, int reserve_only);
TA_SHARED void treealloc_checker_give_pool(void *memory, uintnat bytes);

/* Whether the runtime puts a block of `words`, with its header, in a pool. */
static inline bool ta_fits_a_pool(size_t words) {
  return words <= SIZECLASS_MAX;
}

/* Notes that the runtime has just allocated `words` at `block`. That is how we learn where the
 * slots of its lot are, since the runtime's bookkeeping is private. */
void ta_lot_note(const ta_word *block, size_t words);

/* The places for blocks in one lot: `count` slots of `slot_words` each. */
struct ta_slots {
  ta_word *first;
  size_t count, slot_words;
  bool is_pool;
};

/* The slots of the lot that holds `address`. Their count is 0 if no lot in use holds it. */
struct ta_slots ta_lot_slots(const void *address);

/* Shows `visit` the slots of each lot in use. No other domain may be running. */
void ta_lots_walk(void (*visit)(struct ta_slots slots, void *context), void *context);

#endif
