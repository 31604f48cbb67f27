/* What the shared code needs to know of the major heap. Each family defines these functions in its
 * checker/major/ folder. old.h explains `block` and `suspect`. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_MAJOR_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_MAJOR_H

#include "alloc/block.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether `address` is in memory that the major heap is using. */
bool ta_major_holds(const void *address);

/* Calls `visit` for each span of that memory. */
void ta_major_each_range(void (*visit)(const void *start, const void *end));

/* The size of the major heap. */
size_t ta_major_words(void);

/* How much of it ta_major_walk has to look at, as a measure of what a walk costs. */
size_t ta_major_used_words(void);

/* Calls `visit` for every block, and returns true; or returns false if the heap is too corrupt to
 * walk. No other domain may be running. `visit` may change the size of its block. */
bool ta_major_walk(void (*visit)(ta_word *block));

/* Checks the header, red zone and padding of a live block, and returns the zone's size in words. */
size_t ta_major_check_block(ta_word *block, uintptr_t suspect);

/* Whether the collector scans the fields of `block`: it is not known to be dead, and its tag is
 * below No_scan_tag. */
bool ta_major_is_scanned(const ta_word *block);

/* Whether `address` is in memory that a compaction has emptied, and that we keep protected so that
 * a stale pointer faults. */
bool ta_compaction_left(const void *address);

/* Checks the heap's invariants and every block's guards. No other domain may be running. If
 * `marking_is_done`, the blocks that marking did not reach count as dead. */
void ta_full_check(bool marking_is_done);

#endif
