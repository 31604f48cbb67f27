/* The invariants of OCaml 5's heaps (alloc/domains/), under the names of ../invariants.h.
 *
 *   tiling      headers tile each chunk of each space, and the sweeper's cursor is at one
 *   coalesced   a hole or a fragment follows a hole only where two slabs meet, or at the cursor
 *   free-total  each count of words, blocks, slabs and orphans is right
 *   membership  each mapped slab is free, or in one space, or withheld; each hole is in its index
 *   order       as for any index
 *   maxima      as for any index; and no chunk is above its space's `top`
 *
 * What colours mean and what fields may hold is left to the host. The checks only read, but unlike
 * those of ../invariants.h they call into alloc/, to find the chunks.
 */
#ifndef TREEALLOC_CHECKER_INVARIANTS_DOMAINS_WORLD_H
#define TREEALLOC_CHECKER_INVARIANTS_DOMAINS_WORLD_H

#include "alloc/domains/world.h"
#include "checker/invariants/invariants.h"

/* No heap may change during a check, and none may be opened or closed. */
struct ta_world_view {
  const struct ta_world *world;
  /* Whether the host keeps a slab that is neither in a space nor counted as lent. May be NULL. */
  bool (*is_withheld)(const void *slab);
  void (*run)(void (*work)(void *argument), void *argument); /* as in ta_heap_view */
};

/* Checks who holds each slab, and the depot's counts. It reads no slab, and if it finds nothing
 * wrong then every chunk is mapped. */
enum ta_verdict ta_check_slabs(const struct ta_world_view *view, struct ta_violation *violation);

/* Checks the headers, the totals and the index of each space, in orphans too. ta_check_slabs has
 * found nothing wrong. */
enum ta_verdict ta_check_spaces(const struct ta_world_view *view, struct ta_violation *violation);

#endif
