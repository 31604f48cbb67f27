#include "integration/ocaml5/tree/heaps.h"

#include "alloc/malloc_limits.h"
#include "alloc/nodes.h"
#include "alloc/options/options.h"
#include "integration/ocaml5/releases/pacing.h"
#include "integration/ocaml5/tree/marker.h"
#include "integration/ocaml5/view.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert(TA_MOST_MOVABLE_WORDS == SIZECLASS_MAX, "the same blocks never move as on stock");
_Static_assert((int)TA_UNMARKABLE == (int)NOT_MARKABLE, "alloc/block.h knows the fourth colour");

/* A domain that allocates little cannot spare a slab for each size. In any larger heap lanes pay,
 * since they are quicker to sweep even when they are in the cache. But each costs memory, which
 * adds up over many domains, so all but the first wait longer. */
enum { LEAST_LANE_SLABS = 4, LEAST_LANE_SLABS_OF_OTHERS = 32 };

enum { LEAST_PACED_SLABS = 7 };

struct ta_world ta_world;

struct ta_world *treealloc_world(void) {
  return &ta_world;
}

static void print_stats(void) {
  const struct ta_depot_figures figures = ta_depot_figures(&ta_world.depot);
  fprintf(stderr, TA_STATS_FORMAT " released_chunks=%" PRIu64 " purged_bytes=%zu\n", "tree",
          ta_world_allocations(&ta_world), figures.unmappings, figures.given_back_bytes);
}

static void start(void) {
  const struct ta_options options = ta_options_read(NULL);
  ta_world_init(&ta_world, (struct ta_world_settings){
                               .base = ta_arena_choose_base(),
                               .huge_pages = options.huge_pages != 0,
                               .gives_back = options.release != 0,
                               .source = {calloc, free},
                               .node_source = ta_nodes_source,
                               .dead = (enum ta_colour)caml_global_heap_state.GARBAGE,
                               .discount = ta_sweep_discount(options.brisk_marking != 0),
                               .guest_source = {treealloc_allocate_guest, free, ta_malloc_trim},
                           });
  ta_marker_start(options.brisk_marking != 0);
  /* Whether glibc trims and regrows its heap for each bigarray of about 100 KiB depends on where
   * the runtime's own blocks happen to lie. With slightly higher limits, it does so no more often
   * than beside the stock heap. */
  ta_malloc_limits_raise(TA_LEAST_DECOY_BYTES);
  if (options.stats != 0)
    atexit(print_stats);
}

/* The first call comes while the process has one domain. */
struct caml_heap_state *caml_init_shared_heap(void) {
  const bool is_first = ta_world.depot.base == 0;
  if (is_first)
    start();
  return (struct caml_heap_state *)ta_world_open(&ta_world, is_first ? LEAST_LANE_SLABS
                                                                     : LEAST_LANE_SLABS_OF_OTHERS);
}

void ta_heaps_report_sweeping(struct ta_local *local) {
  if (local->freed_words == 0)
    return;
  Caml_state->swept_words += local->freed_words;
  local->freed_words = 0;
}

size_t ta_heaps_pretended_slabs(const struct ta_local *local) {
  const size_t slabs = local->spaces[TA_MOVABLE].slabs;
  return Caml_state->id == 0 && slabs < LEAST_PACED_SLABS ? LEAST_PACED_SLABS - slabs : 0;
}

void ta_heaps_out_of_memory(void) {
  caml_fatal_error("out of memory");
}
