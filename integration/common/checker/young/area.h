/* Moves the minor heap after each collection, so that a stale pointer to a young block faults.
 *
 * OCaml code allocates inline, so the minor heap in use has to stay accessible. We make it a window
 * on a much larger area of memory. Each collection slides the window below the part that was just
 * used, and protects all that is outside it, which we call spent. A stale pointer then faults until
 * the window has reached the bottom and come round from the top again. The area is divided into
 * lanes, one for each domain. This is one lane:
 *
 *   |  protected  |<----- minor heap ----->|  last used  |  used before  |  protected  |
 *                 <-- the window moves this way
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_AREA_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_AREA_H

#include "alloc/block.h"
#include "integration/common/family.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ta_area {
  uintptr_t start;
  size_t bytes;
  unsigned lane_log; /* a lane has 2^lane_log bytes */
  /* Only its owner moves a window, and only while no other domain has a pointer into it. */
  struct ta_window {
    atomic_uintptr_t start, end;
    const caml_domain_state *owner;
  } windows[TA_MOST_DOMAINS];
};

extern struct ta_area ta_area;

static inline uintptr_t ta_area_end(void) {
  return ta_area.start + ta_area.bytes;
}

static inline bool ta_area_holds(const void *address) {
  return (uintptr_t)address - ta_area.start < ta_area.bytes;
}

/* The index of the domain that an address in the area belongs to. */
static inline size_t ta_area_lane(const void *address) {
  return ((uintptr_t)address - ta_area.start) >> ta_area.lane_log;
}

/* Whether `address` is in the area, but not in a minor heap. */
static inline bool ta_area_is_spent(const void *address) {
  if (!ta_area_holds(address))
    return false;
  const struct ta_window *window = &ta_area.windows[ta_area_lane(address)];
  return (uintptr_t)address < window->start || (uintptr_t)address >= window->end;
}

/* Makes sure that the area has `lanes` lanes, each with room for several minor heaps and of at
 * least `least_lane_bytes`, which is a power of two. It may replace the area, so all minor heaps
 * must be empty, and each domain must call ta_area_adopt afterwards. */
void ta_area_fit(size_t lanes, size_t least_lane_bytes, size_t minor_heap_bytes);

/* Moves this domain's empty minor heap to the top of its lane. */
void ta_area_adopt(void);

/* Records which part of this domain's minor heap is in use. Call it as a minor collection starts.
 */
void ta_area_note_use(void);

/* Slides the window past that part, and protects it. Call it as the collection ends. */
void ta_area_advance(void);

/* A row of young blocks: those that one minor collection left behind, or those in use now. */
struct ta_stretch {
  const ta_word *first, *end;
  bool spent;
  uint32_t collection; /* if spent, that collection's name in the history */
};

/* The stretch that holds `address`, or an empty one if it is forgotten. It lifts the stretch's
 * protection, so that a report can read the blocks. */
struct ta_stretch ta_area_stretch(const void *address);

#endif
