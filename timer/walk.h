/* Walks the major heap block by block, and writes the sizes of its holes and its map to the record.
 *
 * A whole walk of a large heap would slow the program down. So walks have a budget, which grows
 * with the words that the program has allocated and the cycles that have run. The adapter hands the
 * heap over in parts. A walk that runs out of budget covers the start of each part, and estimates
 * the rest from that.
 *
 * One thread at a time calls these functions. */
#ifndef TREEALLOC_TIMER_WALK_H
#define TREEALLOC_TIMER_WALK_H

#include <stdbool.h>
#include <stdint.h>

/* How to read a block's header. */
struct ta_header_layout {
  unsigned wosize_shift;          /* the bits from this one up count the fields */
  uintptr_t hole_mask, hole_bits; /* a header is a hole's if it has these bits under the mask */
};

/* The heap as the runtime's counters describe it, to decide on a walk and to plan it. */
struct ta_heap_outline {
  uint64_t words, free_words; /* these may be a little out of date */
  uint64_t cycles;            /* the major cycles that have ended */
};

/* Call first. Looks for TA_WANTS_MAP in the command's folder: with it, walks get a large fixed
 * budget. */
void ta_walk_prepare(const char *folder, struct ta_header_layout layout);

/* Call as a cycle ends. Begins a walk and returns true if the heap's size or its free space has
 * changed much since the last walk, or if that was partial and the budget now allows a whole one.
 */
bool ta_walk_begin_if_due(struct ta_heap_outline heap);

/* Call at exit. Begins a walk with all the remaining budget and returns true, unless the record has
 * a whole walk from this cycle, of a heap of about this size. */
bool ta_walk_begin_at_exit(struct ta_heap_outline heap);

/* Adds a part of the heap, which headers tile, to the walk that has begun. In the map it follows
 * the last one. Other threads may meanwhile change the colours and tags of its live blocks. */
void ta_walk_add(const uintptr_t *start, const uintptr_t *end, bool starts_chunk);

/* Replaces the record's survey with the walk's. `free_words` is the exact total of the parts' free
 * space, and `at` is the time. A walk that is never ended leaves the record as it was. */
void ta_walk_end(uint64_t free_words, uint64_t at);

/* Call in a forked child, whose budget starts afresh. */
void ta_walk_forget(void);

#endif
