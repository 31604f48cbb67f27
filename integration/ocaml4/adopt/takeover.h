/* Serving the free-list pointers of a runtime that is already running. tree.c does it with the
 * tree, and stock.c, for --with-alloc=stock, only counts. The runtime lock guards every call. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_ADOPT_TAKEOVER_H
#define TREEALLOC_INTEGRATION_OCAML4_ADOPT_TAKEOVER_H

#include <stdbool.h>
#include <stdint.h>

/* Takes over a heap that has passed ta_layout_check, in any phase but a compaction. */
void ta_takeover_begin(void);

/* Takes the pointers back during a compaction, which is about to rebuild the free list anyway. */
void ta_takeover_resume(void);

/* False before ta_takeover_begin, and after a change of policy has restored the stock pointers. */
bool ta_takeover_holds(void);

/* For stats=1. */
const char *ta_takeover_allocator(void);
uint64_t ta_takeover_allocations(void);

/* Leaves the process on the runtime's allocator for good, and tells the user why (attach.c). */
void ta_takeover_abandon(const char *reason);

#endif
