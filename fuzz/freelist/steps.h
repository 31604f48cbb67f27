/* The steps of an input. Any four bytes are a valid step, so mutating one step never changes how
 * the later ones are read. */
#ifndef TREEALLOC_FUZZ_FREELIST_STEPS_H
#define TREEALLOC_FUZZ_FREELIST_STEPS_H

#include "fuzz/freelist/harness.h"

struct step {
  uint8_t action;
  uint8_t a, b, c;
};

void step_take(struct step step);

/* A number below `bound`, for a step that needs more choices than it has bytes. */
static inline size_t step_draw(uint32_t *seed, size_t bound) {
  *seed = *seed * 1664525 + 1013904223;
  return (*seed >> 12) % bound;
}

/* requests.c */

enum request_entry { REQUEST_FREE_LIST, REQUEST_NOEXC, REQUEST_RAISING, REQUEST_FOR_MINOR_GC };

/* Allocates, and checks the place, the colour and the reason for any growth or refusal. Returns the
 * block's index in the model, or SIZE_MAX if there is none. */
size_t request_block(enum request_entry entry, size_t words, enum model_kind kind);

/* promotion.c */

/* Makes `count` young blocks of at most `most_words` that point to each other, promotes them, and
 * checks the copies. */
void promote_blocks(size_t count, size_t most_words, unsigned seed);

#endif
