/* Finds the blocks that a copy's roots reach, and numbers them. It writes nothing to the heap,
 * whose pages thus stay shared with the program. The time is linear, and no function recurses. */
#ifndef TREEALLOC_TIMER_HEAP_REACH_H
#define TREEALLOC_TIMER_HEAP_REACH_H

#include "timer/heap/host.h"

struct ta_amount {
  uint64_t blocks, heap_bytes, off_heap_bytes;
};

/* Marks what the roots reach. What only weak pointers and ephemerons hold is marked too, because
 * the collector has not freed it, and gets roots of the rank TA_RANK_WEAK. */
struct ta_amount ta_reach_mark(void);

bool ta_reach_has(uintptr_t block);

/* A marked block, with the memory that it owns outside the heap. Where slices share a bigarray's
 * data, the first that was marked owns it. */
struct ta_amount ta_reach_amount(uintptr_t block, struct ta_shape shape);

/* Calls `visit` for each marked fiber, and each bigarray that owns data which is shared. */
void ta_reach_each_holder(void (*visit)(uintptr_t block));

/* After the first of these, the second gives each marked block its own number below their count. */
void ta_reach_number_blocks(void);
uint32_t ta_reach_number(uintptr_t block);

static inline void ta_amount_add(struct ta_amount *sum, struct ta_amount more) {
  sum->blocks += more.blocks;
  sum->heap_bytes += more.heap_bytes;
  sum->off_heap_bytes += more.off_heap_bytes;
}

static inline uint64_t ta_amount_bytes(struct ta_amount amount) {
  return amount.heap_bytes + amount.off_heap_bytes;
}

#endif
