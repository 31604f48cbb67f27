/* A source of chunks: one range of addresses, mapped piece by piece in units of 512 KiB.
 *
 * The range is chosen, not reserved. A reservation would count against `ulimit -v`, and so would
 * the gaps of chunks given back. Instead a byte for each unit says whether it is ours, so "is
 * this address in the heap?" is a range test and a load, and stays right if a stranger maps into a
 * gap.
 *
 * No function here changes errno: a stub may allocate between a failed call and reading it.
 */
#ifndef TREEALLOC_ALLOC_ARENA_H
#define TREEALLOC_ALLOC_ARENA_H

#include "alloc/block.h"
#include "alloc/paging.h"

enum {
  TA_UNIT_LOG = 19,
  TA_UNIT_BYTES = 1 << TA_UNIT_LOG,
  TA_ARENA_LOG = 37, /* 128 GiB */
  TA_ARENA_UNITS = 1 << (TA_ARENA_LOG - TA_UNIT_LOG),
};

struct ta_arena {
  uintptr_t base;
  size_t mapped_bytes;
  size_t dense_bytes; /* of those, at most this many were mapped for TA_DENSE */
  bool huge_pages;
  struct ta_paging paging;
  uint8_t mapped[TA_ARENA_UNITS];
};

struct ta_mapping {
  void *start; /* NULL if there is none */
  size_t bytes;
};

/* Whether all of some memory is about to be written. Huge pages would make sparse memory resident.
 */
enum ta_use { TA_DENSE, TA_SPARSE };

/* The collector never reads a block without values, such as a buffer from Bytes.create or
 * Array.create_float, and programs often use only its start. That matters once it spans a page. */
static inline enum ta_use ta_use_of(size_t words, unsigned tag) {
  return tag >= TA_ABSTRACT_TAG && words > 4096 / sizeof(ta_word) ? TA_SPARSE : TA_DENSE;
}

/* A range that is likely to be unused and to stay so. It is as random as the process's stack. */
uintptr_t ta_arena_choose_base(void);

/* That choice, for an address space of 39 bits or more that ends near `top`. */
uintptr_t ta_arena_base_within(uintptr_t top, uintptr_t seed);

/* `arena` is all zero, and `base` a multiple of TA_HUGE_PAGE_BYTES. Huge pages are used only where
 * the kernel's are of that size. */
void ta_arena_init(struct ta_arena *arena, uintptr_t base, bool huge_pages);

/* Maps at least `bytes` (one or more) in the lowest gap that fits, or higher if something else is
 * mapped there. Fails if it finds no room in the range, or if the system refuses. Dense memory of a
 * large heap gets huge pages while they pay (see paging.h). That never changes a mapping's size. */
struct ta_mapping ta_arena_map(struct ta_arena *arena, size_t bytes, enum ta_use use);

/* Keeps huge pages out of part of a mapping from now on. */
void ta_arena_use_small_pages(struct ta_mapping mapping);

/* Gives the memory of part of a mapping back to the system, and keeps its addresses. Returns false
 * if the system refuses, as it does for locked memory. */
bool ta_arena_purge(struct ta_mapping mapping);

/* Whether the system would still grant `bytes`. A handler of Out_of_memory needs some memory
 * itself, so growth that is allowed to fail does not take the last of it. */
bool ta_arena_has_headroom(size_t bytes);

/* Maps `bytes` where the system likes, and as no part of an arena, without making them resident.
 * Returns NULL if the system refuses. Unmapping NULL does nothing. */
void *ta_arena_map_outside(size_t bytes);
void ta_arena_unmap_outside(void *start, size_t bytes);

void ta_arena_unmap(struct ta_arena *arena, struct ta_mapping mapping);

static inline bool ta_arena_owns(const struct ta_arena *arena, const void *address) {
  const uintptr_t unit = ((uintptr_t)address - arena->base) >> TA_UNIT_LOG;
  return unit < TA_ARENA_UNITS && arena->mapped[unit] != 0;
}

#endif
