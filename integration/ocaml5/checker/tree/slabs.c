#include "integration/ocaml5/checker/tree/slabs.h"

#include "alloc/domains/bits.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/host_major.h"

#include <string.h>

enum { MOST_WITHHELD_SLABS = (64 << 20) / TA_SLAB_BYTES };

static struct {
  uint64_t bits[TA_DEPOT_SLABS / 64];
  struct ta_slabs *chunks; /* oldest first */
  size_t count, capacity, slabs;
} withheld;

static struct ta_depot *the_depot(void) {
  return &treealloc_world()->depot;
}

static void forbid(struct ta_mapping mapping) {
  ta_memcheck_forbid(mapping.start, mapping.bytes);
}

/* The first call comes while the process has one domain, and maps nothing. */
struct caml_heap_state *treealloc_checker_open_heap(void) {
  struct caml_heap_state *const heap = caml_init_shared_heap();
  struct ta_depot *const depot = the_depot();
  if (depot->on_map == NULL) {
    depot->on_map = forbid;
    depot->gives_back = false;
    /* Only slabs can be protected and held back, so bulky blocks get those too. */
    treealloc_world()->guest_source = (struct ta_guest_source){0};
  }
  return heap;
}

/* Withheld slabs do not count as lent, or Gc.stat would take them for part of the heap's peak. */
static void set_withheld(struct ta_slabs slabs, bool is_withheld) {
  struct ta_depot *const depot = the_depot();
  const size_t first = ta_depot_slab_of(depot, (uintptr_t)slabs.start);
  const size_t change = is_withheld ? slabs.count : -slabs.count;
  ta_protect(slabs.start, slabs.count * TA_SLAB_BYTES, !is_withheld);
  ta_bits_fill(withheld.bits, first, first + slabs.count, is_withheld);
  withheld.slabs += change;
  pthread_mutex_lock(&depot->lock);
  depot->figures.lent_slabs -= change;
  pthread_mutex_unlock(&depot->lock);
}

void ta_slabs_withhold(struct ta_chunk chunk) {
  const struct ta_slabs slabs = {chunk.start, (size_t)(chunk.end - chunk.start) / TA_SLAB_WORDS};
  const struct ta_mapping mapping = {slabs.start, slabs.count * TA_SLAB_BYTES};
  ta_arena_purge(mapping);
  forbid(mapping);
  set_withheld(slabs, true);
  withheld.chunks =
      ta_make_room(withheld.chunks, withheld.count, &withheld.capacity, sizeof *withheld.chunks);
  withheld.chunks[withheld.count++] = slabs;
}

void ta_slabs_return_oldest(void) {
  size_t returned = 0;
  for (; withheld.slabs > MOST_WITHHELD_SLABS; returned++) {
    set_withheld(withheld.chunks[returned], false);
    ta_depot_bring_back(the_depot(), withheld.chunks[returned]);
  }
  if (returned == 0)
    return;
  withheld.count -= returned;
  memmove(withheld.chunks, withheld.chunks + returned, withheld.count * sizeof *withheld.chunks);
}

bool ta_major_holds(const void *address) {
  return ta_depot_has_mapped(the_depot(), address);
}

bool ta_compaction_left(const void *address) {
  const size_t slab = ta_depot_slab_of(the_depot(), (uintptr_t)address);
  return slab < TA_DEPOT_SLABS && ta_bits_test(withheld.bits, slab);
}

static bool is_accessible(const char *slab) {
  return ta_major_holds(slab) && !ta_compaction_left(slab);
}

void ta_major_each_range(void (*visit)(const void *start, const void *end)) {
  const struct ta_depot *const depot = the_depot();
  const char *const top = (const char *)depot->base + depot->end_slab * TA_SLAB_BYTES;
  for (const char *end = (const char *)depot->base; end < top; end += TA_SLAB_BYTES) {
    const char *const start = end;
    while (end < top && is_accessible(end))
      end += TA_SLAB_BYTES;
    if (start < end)
      visit(start, end);
  }
}

/* This is asked often, and only for an estimate or a bound, so it takes no lock. */
size_t ta_major_words(void) {
  return __atomic_load_n(&the_depot()->figures.lent_slabs, __ATOMIC_RELAXED) * TA_SLAB_WORDS;
}

size_t ta_major_used_words(void) {
  return ta_major_words();
}
