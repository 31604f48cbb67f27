/* The heap's sizes, for Gc.stat, runtime events and the GC's pacing.
 *
 * The runtime thinks in pools and large blocks. Those of our fixed space and annex are its large
 * ones, and all else, free space included, counts as pools. Slabs in the depot count as nothing,
 * like the stock runtime's empty pools. */
#include "integration/ocaml5/tree/heaps.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_heap_size) treealloc_paced_heap_size;

static void add_to(struct heap_stats *stats, struct ta_figures figures) {
  const size_t pool_words = figures.words - figures.used_words[TA_FIXED];
  stats->pool_words += (intnat)pool_words;
  stats->pool_live_words += (intnat)figures.used_words[TA_MOVABLE];
  stats->pool_live_blocks += (intnat)figures.blocks[TA_MOVABLE];
  stats->pool_frag_words +=
      (intnat)(pool_words - figures.used_words[TA_MOVABLE] - figures.free_words);
  stats->large_words += (intnat)figures.used_words[TA_FIXED];
  stats->large_blocks += (intnat)figures.blocks[TA_FIXED];
}

static size_t top_words(void) {
  return ta_depot_peak_slabs(&ta_world.depot) * TA_SLAB_WORDS;
}

void caml_collect_heap_stats_sample(struct caml_heap_state *local, struct heap_stats *sample) {
  *sample = (struct heap_stats){0};
  add_to(sample, ta_world_sample(ta_local_of(local)));
}

/* The runtime adds up the peaks of this and of every sample. The depot knows the true peak of the
 * whole process, so it is given here alone. */
void caml_accum_orphan_heap_stats(struct heap_stats *acc) {
  add_to(acc, ta_world_unsampled(&ta_world));
  acc->pool_max_words += (intnat)top_words();
}

uintnat caml_heap_size(struct caml_heap_state *heap) {
  return Bsize_wsize(ta_local_figures(ta_local_of(heap)).words);
}

uintnat treealloc_paced_heap_size(struct caml_heap_state *heap) {
  return caml_heap_size(heap) + ta_heaps_pretended_slabs(ta_local_of(heap)) * TA_SLAB_BYTES;
}

uintnat caml_top_heap_words(struct caml_heap_state *heap) {
  (void)heap;
  return top_words();
}

uintnat caml_heap_blocks(struct caml_heap_state *heap) {
  return ta_local_blocks(ta_local_of(heap));
}
