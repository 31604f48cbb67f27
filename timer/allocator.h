/* The major-heap allocators that a measured process may be using: OCaml 4's three policies, the
 * tree, and OCaml 5's pools. The module writes one into the record, and the command names it. */
#ifndef TREEALLOC_TIMER_ALLOCATOR_H
#define TREEALLOC_TIMER_ALLOCATOR_H

#include <stddef.h>
#include <stdint.h>

enum ta_allocator { TA_NO_ALLOCATOR, TA_NEXT_FIT, TA_FIRST_FIT, TA_BEST_FIT, TA_TREE, TA_POOLS };

/* The allocator's name in the reports. NULL for TA_NO_ALLOCATOR and for a number out of range. */
static inline const char *ta_allocator_name(uint64_t allocator) {
  static const char *const names[] = {NULL, "next-fit", "first-fit", "best-fit", "tree", "pools"};
  return allocator <= TA_POOLS ? names[allocator] : NULL;
}

#endif
