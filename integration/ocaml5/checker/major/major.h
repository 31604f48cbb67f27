/* OCaml 5's major heap under the checker: what its files share, beside
 * integration/common/checker/old.h.
 *
 * The runtime keeps blocks of up to 128 words in pools of equal slots, and gets each larger one
 * from malloc. We supply the memory of both, so we can walk the heap without its private lists. A
 * block is allocated together with its red zone, and its header is then cut down: the sweeper steps
 * from slot to slot, and never sees the zone.
 *
 *   pool:   | the runtime's head |  header fields zone  | 0 link  ...free...  | ... |
 *   large:  | the runtime's head |  header fields zone  |
 *
 * Blocks die as a cycle ends, with the world stopped, and not when the sweeper comes to them.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_MAJOR_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_MAJOR_H

#include "alloc/block.h"
#include "checker/stacks.h"
#include "integration/common/family.h"

/* lots.c: the memory of pools and large blocks. For any domain. */

/* Notes that the runtime has just allocated `words` at `block`, which tells its lot's layout. */
void ta_lot_note(const ta_word *block, size_t words);

/* The places for blocks in one lot: `count` slots of `slot_words` each. */
struct ta_slots {
  ta_word *first;
  size_t count, slot_words;
  bool is_pool;
};

/* Shows `visit` each lot in use. No other domain may be running. */
void ta_lots_walk(void (*visit)(struct ta_slots slots, void *context), void *context);

/* Those of the lot that holds `address`, or none. */
struct ta_slots ta_lot_slots(const void *address);

/* allocate.c */

/* A block from `heap` with its zone and record, or NULL. Valgrind is muted. */
ta_word *ta_major_allocate(struct caml_heap_state *heap, size_t words, unsigned tag,
                           size_t zone_words, ta_stack born);

/* cycle.c */

/* Makes a block with its zone an inert one of that colour, which nothing may touch. */
void ta_major_make_inert(ta_word *block, size_t whole_words, status colour);

size_t ta_quarantine_words(void);

/* Takes a block out of the quarantine, and gives it that colour. */
void ta_quarantine_leave(ta_word *block, status colour);

#endif
