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

/* A domain that has finished marking would not look at its stack again. */
static __attribute__((noinline)) bool push(struct ring *ring, const caml_domain_state *domain) {
  struct ta_mark_stack *const stack = ta_mark_stack_of(domain);
  if (domain->marking_done || stack->count == stack->capacity)
    return false;
  if (ring->cycle != caml_major_cycles_completed + 1) {
    ring->cycle = caml_major_cycles_completed + 1;
    for (size_t i = 0; i < RING_SIZE; i++)
      ring->pointers[i] = Val_unit;
  }
  ring->entry = stack->count++;
  stack->entries[ring->entry] = (struct ta_mark_entry){ring->pointers, ring->pointers + RING_SIZE};
  return true;
}

void treealloc_darken_later(void *state, value block, volatile value *unused) {
  const caml_domain_state *const domain = state;
  struct ring *const ring = &rings[domain->id];
  /* A block outside the heap cannot wait: C code may free it as soon as the store is done. */
  if (ta_depot_has_mapped(&ta_world.depot, (const void *)block) &&
      (is_on_stack(ring, ta_mark_stack_of(domain)) || push(ring, domain))) {
    ta_word *const oldest = &ring->pointers[ring->added++ % RING_SIZE];
    const value newest = block;
    __builtin_prefetch((const ta_word *)newest - 1, 1);
    block = (value)*oldest;
    *oldest = (ta_word)newest;
  }
  caml_darken(state, block, unused);
}
