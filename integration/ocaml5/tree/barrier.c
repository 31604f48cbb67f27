/* The write barrier's marking, without its wait for memory.
 *
 * When a program overwrites a pointer, the runtime marks the block that it led to. In a large table
 * that block is seldom in the cache, and the program would wait for its header. So the pointer is
 * prefetched and put in a short ring, and is marked when later ones push it out.
 *
 * Marking must not end while a pointer waits in the ring. So the ring is itself an entry of the
 * mark stack, which the marker scans like the fields of any block. */
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/tree/mark_stack.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_darken) treealloc_darken_later;

enum { RING_SIZE = 8 };

/* One for each domain. Only that domain uses it. */
static struct ring {
  _Alignas(64) ta_word pointers[RING_SIZE];
  size_t added;
  size_t entry;  /* its place in the mark stack, if it is still there */
  uintnat cycle; /* of its pointers, plus one */
} rings[Max_domains_max];

static bool is_on_stack(const struct ring *ring, const struct ta_mark_stack *stack) {
  return ring->entry < stack->count && stack->entries[ring->entry].start == ring->pointers;
}

/* Puts the ring on the stack if there is room, for the next store, and marks `block` at once. */
static __attribute__((noinline)) void push_and_darken(struct ring *ring, caml_domain_state *domain,
                                                      value block) {
  struct ta_mark_stack *const stack = ta_mark_stack_of(domain);
  if (ring->cycle != caml_major_cycles_completed + 1) {
    ring->cycle = caml_major_cycles_completed + 1;
    for (size_t i = 0; i < RING_SIZE; i++)
      ring->pointers[i] = Val_unit;
  }
  if (stack->count < stack->capacity) {
    ring->entry = stack->count++;
    stack->entries[ring->entry] =
        (struct ta_mark_entry){ring->pointers, ring->pointers + RING_SIZE};
  }
  caml_darken(domain, block, NULL);
}

/* Whether a block that has waited in the ring needs the runtime. Most do not. */
static bool may_be_unmarked(ta_word pointer) {
  if (Is_long((value)pointer))
    return false;
  const ta_word header = ta_load_header((const ta_word *)pointer - 1);
  return ta_colour(header) == (enum ta_colour)caml_global_heap_state.UNMARKED ||
         ta_tag(header) == TA_INFIX_TAG;
}

/* This runs for every store while marking lasts, and a program that sorts an array may not allocate
 * for a long time. So it has no frame, and asks only the first arena for the block. */
void treealloc_darken_later(void *state, value block, volatile value *unused) {
  caml_domain_state *const domain = state;
  /* A domain that has finished marking would not look at its stack again. And a block outside the
   * heap cannot wait: C code may free it as soon as the store is done. */
  if (domain->marking_done || !ta_arena_owns(&ta_world.depot.arenas[0], (const void *)block)) {
    caml_darken(domain, block, unused);
    return;
  }
  struct ring *const ring = &rings[domain->id];
  if (!is_on_stack(ring, ta_mark_stack_of(domain))) {
    push_and_darken(ring, domain, block);
    return;
  }
  ta_word *const place = &ring->pointers[ring->added++ % RING_SIZE];
  const ta_word oldest = *place;
  __builtin_prefetch((const ta_word *)block - 1, 1);
  *place = (ta_word)block;
  if (may_be_unmarked(oldest))
    caml_darken(domain, (value)oldest, unused);
}
