/* Takes over the free-list pointers (caml_fl_p_*) of a runtime that is already running. tree/tree.c
 * points them at the tree allocator. stock/stock.c, for --with-alloc=stock, only counts
 * allocations. Every function here is called with the runtime lock held. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TAKEOVER_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TAKEOVER_H

#include <stdbool.h>
#include <stdint.h>

/* Sets the hooks that work in slices of the major GC, before the runtime has started. */
void ta_takeover_slices(bool brisk_marking);

/* Takes over a heap that has passed ta_layout_check, in any phase but a compaction. */
void ta_takeover_begin(void);

/* Takes the pointers back during a compaction, which is about to rebuild the free list anyway. */
void ta_takeover_resume(void);

/* False before ta_takeover_begin, and after a change of policy has restored the stock pointers. */
bool ta_takeover_holds(void);

/* The allocator's name and its count of allocations, for the line that stats=1 prints. */
const char *ta_takeover_allocator(void);
uint64_t ta_takeover_allocations(void);

/* Leaves the process on the runtime's allocator for good, and tells the user why (attach.c). */
void ta_takeover_abandon(const char *reason);

#endif
