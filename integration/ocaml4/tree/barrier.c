#include "integration/ocaml4/tree/barrier.h"

#include "integration/ocaml4/tree/state.h"

/* See the files `shortcuts.redirects` and `redirects`. */
TA_SHARED __typeof__(caml_darken) treealloc_darken_later;
TA_SHARED __typeof__(caml_finish_major_cycle) treealloc_stock_finish_major_cycle;

enum { RING_SIZE = 8 };

static struct ring {
  value pointers[RING_SIZE];
  size_t added;
} ring;

void treealloc_darken_later(value block, value *unused) {
  /* A block outside the heap cannot wait: C code may free it as soon as the store is done. */
  if (!ta_arena_owns(&ta_backend.arena, (const void *)block)) {
    caml_darken(block, unused);
    return;
  }
  value *const place = &ring.pointers[ring.added % RING_SIZE];
  const value oldest = *place;
  __builtin_prefetch((const ta_word *)block - 1, 1);
  *place = block;
  if (ring.added++ >= RING_SIZE)
    caml_darken(oldest, unused);
}

void ta_barrier_flush(void) {
  for (size_t i = ring.added > RING_SIZE ? ring.added - RING_SIZE : 0; i < ring.added; i++)
    caml_darken(ring.pointers[i % RING_SIZE], NULL);
  ring.added = 0;
}

void caml_finish_major_cycle(void) {
  ta_barrier_flush();
  treealloc_stock_finish_major_cycle();
}
