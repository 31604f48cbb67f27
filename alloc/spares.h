/* Spares: units of the arena that have left the heap, and are still mapped.
 *
 * A compaction shrinks the heap whether or not the memory will be needed again. While backoff.h
 * holds that memory, it waits here, and the heap grows into it with no system call and no fault.
 * Adjacent spares serve as one, whatever chunks they came from.
 */
#ifndef TREEALLOC_ALLOC_SPARES_H
#define TREEALLOC_ALLOC_SPARES_H

#include "alloc/arena.h"

/* Starts all zero. */
struct ta_spares {
  size_t bytes;
  size_t end_unit; /* no spare is this high */
  uint64_t units[TA_ARENA_UNITS / 64];
};

/* `mapping` is whole units that the arena has mapped. */
void ta_spares_put(struct ta_spares *spares, const struct ta_arena *arena,
                   struct ta_mapping mapping);

/* Takes the lowest adjacent spares that have room for `bytes` (one or more), if there are any. */
struct ta_mapping ta_spares_take(struct ta_spares *spares, const struct ta_arena *arena,
                                 size_t bytes);

/* Unmaps the highest spares: as few as make up `bytes`, or else all. */
void ta_spares_unmap(struct ta_spares *spares, struct ta_arena *arena, size_t bytes);

#endif
