/* The checker's view of the minor heap. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_YOUNG_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_YOUNG_H

#include "integration/common/checker/checker.h"

/* area.c. OCaml code allocates inline, so the minor heap in use must stay accessible. Instead it is
 * a window on a much larger area: each collection slides it below what was used, and protects the
 * rest. A stale young pointer then faults until the window has gone all the way round. Each domain
 * has a lane of the area to itself.
 *
 *   |  protected  |<----- minor heap ----->|  last used  |  used before  |  protected  |
 *                 <-- the window moves this way
 */
struct ta_area {
  uintptr_t start;
  size_t bytes;
  unsigned lane_log;
  /* Only its owner moves one, and while no other domain has a pointer into it. */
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

/* Makes a new area unless this one is large enough. All minor heaps are empty, and must then be
 * adopted again. `least_lane_bytes` is a power of two. */
void ta_area_fit(size_t lanes, size_t least_lane_bytes, size_t minor_heap_bytes);

/* Moves this domain's empty minor heap to the top of its lane. */
void ta_area_adopt(void);

/* Called as a minor collection starts and as it ends. */
void ta_area_note_use(void);
void ta_area_advance(void);

/* The blocks that one minor collection left behind, or those in use now. */
struct ta_stretch {
  const ta_word *first, *end;
  bool spent;
  uint32_t collection;
};

/* The stretch that holds `address`, made readable, or an empty one. */
struct ta_stretch ta_area_stretch(const void *address);

/* blocks.c. Young blocks that are allocated from C get a red zone and a record. All but
 * ta_young_story are about this domain's blocks. */

/* Makes room for a block of `words` and writes its red zone, which comes first because the minor
 * heap fills downwards. It may collect. */
ta_word *ta_young_reserve(size_t words);

/* Records a young block that was allocated after ta_young_reserve returned `zone`. */
void ta_young_record(ta_word *block, const ta_word *zone, ta_stack born, bool padded,
                     bool from_stub);

/* Blocks are numbered as they are recorded. This is the next number. */
uint64_t ta_young_count(void);

/* Each checks red zones, padding and what stubs have stored: of every block, of those from a number
 * on, or of one. */
void ta_young_check_all(void);
void ta_young_check_since(uint64_t number);
void ta_young_check_value(ta_word word, uintptr_t suspect);

/* Checks that a new block which a stub returns has been filled. */
void ta_young_check_result(ta_word word);

/* The recorded block that holds `address`, or NULL. */
const ta_word *ta_young_block_holding(const void *address);

/* Hands the records of promoted blocks on to the history, checks that those were filled, and
 * finalises the others. */
void ta_young_after_promotion(void);

/* For when nothing more will read what the collection left behind. */
void ta_young_after_minor(void);

/* story.c */

struct ta_story ta_young_story(const void *address);

#endif
