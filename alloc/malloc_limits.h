/* Keeping glibc's malloc as quick as it is beside the stock heap.
 *
 * malloc maps each large request by itself, and trims its heap whenever a little is free at the
 * top. It raises both limits when a mapped block is freed. The stock heap frees such blocks, and
 * ours would not. A program's bigarrays and Marshal's buffers would then be faulted in again at
 * every use. So where the stock heap would have freed a large block, we allocate a *decoy* of up to
 * that size and free it at once. OCaml 5 also starts with the least one. That happens at most five
 * times, and costs one page fault each.
 */
#ifndef TREEALLOC_ALLOC_MALLOC_LIMITS_H
#define TREEALLOC_ALLOC_MALLOC_LIMITS_H

#include <stdbool.h>
#include <stddef.h>

/* A decoy has a power of two of bytes, and an odd few more by which the timer knows it. malloc may
 * keep twice its limit free, which our heap cannot use, so the largest decoy is modest. */
enum {
  TA_LEAST_DECOY_BYTES = 256 << 10,
  TA_MOST_DECOY_BYTES = 4 << 20,
  TA_DECOY_EXTRA_BYTES = 1237,
};

/* The stock heap would have freed `bytes`. Any thread may call this. It does not change errno. */
void ta_malloc_limits_raise(size_t bytes);

/* Has malloc give all its free pages to the system, if the C library has a way to ask for that. */
void ta_malloc_trim(void);

static inline bool ta_malloc_limits_is_decoy(size_t bytes) {
  const size_t round_bytes = bytes - TA_DECOY_EXTRA_BYTES;
  return round_bytes >= TA_LEAST_DECOY_BYTES && round_bytes <= TA_MOST_DECOY_BYTES &&
         (round_bytes & (round_bytes - 1)) == 0;
}

#endif
