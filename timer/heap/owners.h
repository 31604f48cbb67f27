/* Gives each marked block an owner: the root that dominates it, or the set of roots that share it.
 *
 * A root retains the blocks that its own block dominates: those to which every path passes through
 * it. So only the top level of the tree of dominators is wanted, and that is found by one search.
 * Each root's block gets its root as owner. Any other block gets the union of the owners of the
 * blocks that point to it. A union has at most three members and a mark for "more", so an owner
 * changes at most three times, and the time is linear.
 *
 * The search is breadth first, so each block's chain of parents is a shortest path to it. */
#ifndef TREEALLOC_TIMER_HEAP_OWNERS_H
#define TREEALLOC_TIMER_HEAP_OWNERS_H

#include "timer/heap/reach.h"
#include "timer/heap/roots.h"

enum { TA_SHARERS = 3 };

struct ta_owner {
  struct ta_root root; /* the first of its roots; for TA_ROOT_WEAK, `a` is the ephemeron's owner */
  uintptr_t sharers[TA_SHARERS]; /* for TA_ROOT_SHARED, the owners that share it, in order */
  size_t sharer_count;
  bool has_more_sharers;
  struct ta_amount retained;
};

/* The blocks in the order of the search. Both arrays count from 1, and 0 means none. */
struct ta_node {
  uintptr_t block;
  uint32_t parent, owner;
};

struct ta_ownership {
  const struct ta_node *nodes;
  const struct ta_owner *owners;
  uint32_t node_end, owner_end;
};

/* The memory that this and ta_paths_write need for each block, and the most blocks that they take.
 */
enum { TA_OWNERS_BLOCK_BYTES = 28 };
#define TA_OWNERS_MOST_BLOCKS (UINT32_MAX - 1)

/* `blocks` is the count that ta_reach_mark gave. */
struct ta_ownership ta_owners_find(uint64_t blocks);

/* The owner of a marked block; 0 before ta_owners_find. */
uint32_t ta_owner_of(uintptr_t block);

#endif
