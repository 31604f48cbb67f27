/* The smaller and the larger of two sizes. */
#ifndef TREEALLOC_ALLOC_BOUNDS_H
#define TREEALLOC_ALLOC_BOUNDS_H

#include <stddef.h>

static inline size_t ta_smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t ta_larger(size_t a, size_t b) {
  return a > b ? a : b;
}

#endif
