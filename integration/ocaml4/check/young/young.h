/* The checker's view of the minor heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_YOUNG_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_YOUNG_H

#include "integration/ocaml4/check/check.h"

/* area.c. OCaml code allocates inline, so the minor heap in use must stay accessible. Instead it is
 * a window on a much larger area: each collection slides it below what was used, and protects the
 * rest. A stale young pointer then faults until the window has gone all the way round.
 *
 *   |  protected  |<----- minor heap ----->|  last used  |  used before  |  protected  |
 *                 <-- the window moves this way
 */
struct ta_area {
  uintptr_t start;
  size_t bytes;
};

extern struct ta_area ta_area;

static inline bool ta_area_holds(const void *address) {
  return (uintptr_t)address - ta_area.start < ta_area.bytes;
}

/* Whether `address` is in the area, but not in the minor heap. */
static inline bool ta_area_is_spent(const void *address) {
  return ta_area_holds(address) && ((const value *)address < Caml_state->young_start ||
                                    (const value *)address >= Caml_state->young_end);
}

/* Moves a minor heap that the runtime has just made into the area. */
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

/* blocks.c. Young blocks that are allocated from C get a red zone and a record. */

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

/* Hands the records of promoted blocks on to the history, and checks that those were filled. */
void ta_young_after_promotion(void);

struct ta_story ta_young_story(const void *address);

#endif
