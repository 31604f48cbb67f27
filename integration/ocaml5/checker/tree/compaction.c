/* Each movable space gives up all of its chunks, and its live blocks are copied into new ones. An
 * original is left as alloc/domains/evacuate.h leaves one, so pointers are mended in the same way.
 * Every heap has just been checked and swept, and all orphans have been adopted. */
#include "integration/ocaml5/checker/tree/compaction.h"

#include "alloc/domains/bits.h"
#include "alloc/domains/evacuate.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/trap.h"
#include "integration/ocaml5/checker/major/allocate.h"
#include "integration/ocaml5/checker/major/quarantine.h"
#include "integration/ocaml5/checker/tree/slabs.h"
#include "integration/ocaml5/checker/tree/walk.h"
#include "integration/ocaml5/tree/pointers.h"

static struct ta_evacuation evacuation;

/* The chunks that this compaction has taken from their spaces. */
static struct {
  struct ta_chunk *chunks;
  size_t count, capacity;
} left;

static void move(ta_word *block, size_t room_words, void *context) {
  (void)room_words;
  struct ta_local *const local = context;
  const enum ta_colour dead = local->world->dead;
  if (ta_history_state(block) == TA_IN_QUARANTINE) {
    ta_quarantine_leave(block, dead);
    return;
  }
  const size_t words = ta_words(*block);
  ta_word *const copy = ta_major_copy((struct caml_heap_state *)local, block);
  if (copy == NULL)
    ta_out_of_memory();
  block[0] = ta_header(words, dead, Abstract_tag);
  block[1] = (ta_word)Val_hp(copy);
}

/* Whether the depot has a run of slabs for all that the space holds. It keeps them at hand. */
static bool has_room_for_copy(const struct ta_space *space) {
  const size_t count = space->used_words / TA_SLAB_WORDS + 1;
  const struct ta_slabs slabs = ta_depot_take(
      space->depot, (struct ta_request){count, count, TA_FROM_SYSTEM, TA_DENSE, false});
  if (slabs.start != NULL)
    ta_depot_bring_back(space->depot, slabs);
  return slabs.start != NULL;
}

/* Empties a space as ta_space_empty does, but its chunks go to `left` and not to the depot. */
static void take_chunks(struct ta_space *space) {
  ta_heap_reset(&space->heap);
  for (struct ta_chunk chunk; (chunk = ta_space_chunk_from(space, NULL)).start != NULL;) {
    ta_heap_remove_chunk(&space->heap, chunk.start, (size_t)(chunk.end - chunk.start));
    ta_bits_fill(evacuation.slabs, ta_depot_slab_of(space->depot, (uintptr_t)chunk.start),
                 ta_depot_slab_of(space->depot, (uintptr_t)chunk.end), true);
    left.chunks = ta_make_room(left.chunks, left.count, &left.capacity, sizeof *left.chunks);
    left.chunks[left.count++] = chunk;
  }
  space->slabs = space->used_words = space->blocks = 0;
}

static void move_heap(struct ta_local *local) {
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  if (!has_room_for_copy(space)) {
    ta_outage_announce(TA_OUTAGE_COMPACTION, 0);
    return;
  }
  const uint64_t allocations = ta_local_allocations(local);
  const size_t first = left.count;
  take_chunks(space);
  for (size_t i = first; i < left.count; i++)
    ta_chunk_each_kept(left.chunks[i], move, local);
  /* A copy is not an allocation of the program's. */
  local->allocations += allocations - ta_local_allocations(local);
}

static void move_all(void) {
  ta_collection_note("compaction", ta_compactions() + 1);
  ta_slabs_return_oldest();
  for (struct ta_local *local = NULL; (local = ta_next_heap(local)) != NULL;)
    move_heap(local);
}

static void mend(void *world, value old, volatile value *place) {
  const value present = (value)ta_evacuation_forward(&evacuation, world, (ta_word)old);
  if (present != old)
    *place = present;
}

static void finish(void) {
  for (size_t i = 0; i < left.count; i++)
    ta_slabs_withhold(left.chunks[i]);
  left.count = 0;
  ta_evacuation_clear(&evacuation, treealloc_world());
  caml_compactions_count++;
  ta_trap_install();
  ta_full_check(false);
}

void treealloc_checker_compact(caml_domain_state *domain, int domain_count,
                               caml_domain_state **domains) {
  ta_memcheck_mute();
  ta_collector.depth++;
  CAML_EV_BEGIN(EV_COMPACT);
  Caml_global_barrier_if_final(domain_count) {
    move_all();
  }
  ta_each_pointer(domain, domains[0] == domain, mend, treealloc_world());
  Caml_global_barrier_if_final(domain_count) {
    finish();
  }
  CAML_EV_END(EV_COMPACT);
  ta_collector_leave();
}
