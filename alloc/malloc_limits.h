/* Keeping glibc's malloc as quick as it is beside the stock heap.
 *
 * malloc maps each large request by itself, and trims its heap whenever a little is free at the
 * top. It raises both limits when a mapped block is freed. The stock heap frees such blocks, and
 * ours would not. A program's bigarrays and Marshal's buffers would then be faulted in again at
 * every use. So where the stock heap would have freed its largest block yet, we allocate and free
 * one of that size. That costs one page fault, and does nothing to another malloc.
 */
#ifndef TREEALLOC_ALLOC_MALLOC_LIMITS_H
#define TREEALLOC_ALLOC_MALLOC_LIMITS_H

#include <stddef.h>

/* The stock heap would have freed `bytes`. Any thread may call this. It does not change errno. */
void ta_malloc_limits_raise(size_t bytes);

#endif
