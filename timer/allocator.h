/* The allocators that a process may be on. */
#ifndef TREEALLOC_TIMER_ALLOCATOR_H
#define TREEALLOC_TIMER_ALLOCATOR_H

#include <stddef.h>
#include <stdint.h>

enum ta_allocator { TA_NO_ALLOCATOR, TA_NEXT_FIT, TA_FIRST_FIT, TA_BEST_FIT, TA_TREE, TA_POOLS };

/* Its name in the reports, or NULL if the number is that of none. */
static inline const char *ta_allocator_name(uint64_t allocator) {
  static const char *const names[] = {NULL, "next-fit", "first-fit", "best-fit", "tree", "pools"};
  return allocator <= TA_POOLS ? names[allocator] : NULL;
}

#endif
