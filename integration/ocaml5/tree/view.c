#include "integration/ocaml5/view.h"

#include "integration/ocaml5/tree/heaps.h"

#include <stdlib.h>

/* A visitor that cannot afford a whole walk samples the start of each part. One chunk may be the
 * whole heap, so chunks are cut into parts of about 2 MiB. */
enum { PART_WORDS = 32 * TA_SLAB_WORDS };

static bool is_in_use(void) {
  return ta_world.depot.base != 0;
}

/* The header of some hole in one of the space's slabs, or NULL. */
static const ta_word *hole_in(const struct ta_space *space, const ta_word *slab) {
  const struct ta_node *const leaf = ta_radix_leaf_from(&space->heap.holes.radix, (uintptr_t)slab);
  if (leaf->base != (uintptr_t)slab)
    return NULL; /* the middle of a giant block */
  for (size_t granule = 0; granule < TA_FANOUT; granule++)
    if (leaf->first[granule] != NULL)
      return leaf->first[granule];
  for (size_t words = TA_MIN_HOLE_WORDS; words < TA_LARGE_WORDS; words++)
    if (leaf->small[words] != 0)
      return ta_buckets_field(leaf, leaf->small[words]) - 1;
  return NULL;
}

/* Inside a chunk, the holes are the only places where a header is known to be. */
static void visit_chunk(const struct ta_space *space, struct ta_chunk chunk,
                        ta_part_visitor *visitor) {
  const ta_word *start = chunk.start;
  for (size_t words = PART_WORDS; words < (size_t)(chunk.end - chunk.start); words += PART_WORDS) {
    const ta_word *const hole = hole_in(space, chunk.start + words);
    if (hole != NULL) {
      visitor(start, hole, start == chunk.start);
      start = hole;
    }
  }
  visitor(start, chunk.end, start == chunk.start);
}

static size_t visit_local(const struct ta_local *local, ta_part_visitor *visitor) {
  /* Guests come first. Each takes the visitor one step, which leaves its budget to the chunks. */
  for (enum ta_guest_list list = 0; list < TA_GUEST_LISTS; list++)
    for (const struct ta_guest *guest = local->annex.guests[list]; guest != NULL;
         guest = guest->next)
      visitor(guest->block, guest->block + ta_words(ta_load_header(guest->block)), true);
  struct ta_chunk next[TA_SPACES];
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    next[kind] = ta_space_chunk_from(&local->spaces[kind], NULL);
  while (next[TA_MOVABLE].start != NULL || next[TA_FIXED].start != NULL) {
    const bool fixed_is_lower =
        next[TA_MOVABLE].start == NULL ||
        (next[TA_FIXED].start != NULL && next[TA_FIXED].start < next[TA_MOVABLE].start);
    const enum ta_space_kind kind = fixed_is_lower ? TA_FIXED : TA_MOVABLE;
    visit_chunk(&local->spaces[kind], next[kind], visitor);
    next[kind] = ta_space_chunk_from(&local->spaces[kind], next[kind].end);
  }
  return ta_local_figures(local).free_words;
}

static size_t visit(struct caml_heap_state *heap, ta_part_visitor *visitor) {
  return visit_local(ta_local_of(heap), visitor);
}

static size_t visit_orphans(ta_part_visitor *visitor) {
  size_t free_words = 0;
  pthread_mutex_lock(&ta_world.lock);
  for (const struct ta_local *local = ta_world.locals; local != NULL; local = local->next)
    if (local->is_orphan)
      free_words += visit_local(local, visitor);
  pthread_mutex_unlock(&ta_world.lock);
  return free_words;
}

void *treealloc_allocate_guest(size_t bytes) {
  /* The variable is volatile, or the compiler would jump to malloc and leave no return address. */
  void *volatile memory = malloc(bytes);
  return memory;
}

static void watch_sweeping(void (*watcher)(bool begins)) {
  ta_world.search_watcher = watcher;
}

const struct ta_view treealloc_view = {is_in_use, visit, visit_orphans, watch_sweeping};
