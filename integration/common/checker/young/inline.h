/* Gives red zones to some of the young blocks that OCaml code allocates inline.
 *
 * That code calls the runtime when the minor heap reaches a limit. So we raise the limit until
 * every allocation reaches it, and leave a gap above the block. This is slow, so it is done in
 * bursts: as the program starts, after some minor collections, and for a little longer whenever a
 * new place in the code allocates. There are none while several domains run. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_INLINE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_INLINE_H

#include "alloc/block.h"

#include <stdatomic.h>
#include <stddef.h>

/* How many more allocations the current burst has. */
extern atomic_size_t ta_inline_left;

void ta_inline_raise_limit(void);

/* The runtime lowers the limit again at many places, so call this as OCaml code is about to go on.
 */
static inline void ta_inline_resume(void) {
  if (atomic_load_explicit(&ta_inline_left, memory_order_relaxed) != 0)
    ta_inline_raise_limit();
}

/* The family calls these two round the runtime's caml_alloc_small_dispatch, with its arguments. The
 * first returns the zone that it has made, or NULL. As the second runs, the block, or the several
 * that the compiler allocates at once, has yet to be written. */
const ta_word *ta_inline_before(size_t wosize, int flags);
void ta_inline_after(const ta_word *zone, size_t wosize, int blocks, const unsigned char *sizes);

/* Starts a burst, if one is due. */
void ta_inline_after_minor(void);

#endif
