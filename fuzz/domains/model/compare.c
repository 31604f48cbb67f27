/* Walks every heap, and compares what is there with the model and with the totals. The checker's
 * invariants then see to the index of holes. */
#include "alloc/domains/bits.h"
#include "checker/invariants/domains/world.h"
#include "fuzz/domains/model/model.h"
#include "fuzz/domains/system.h"

#include <string.h>

/* The space that holds each slab. */
static const struct ta_space *holders[SYSTEM_SLABS];

/* The sums of all annexes. */
static struct { size_t pieces, slabs; } annexes;

struct walk {
  const struct model_heap *heap;
  enum ta_space_kind kind;
  const struct ta_space *space;
  struct ta_figures figures;
  size_t kept_words; /* in holes that could give slabs to the depot */
  size_t read_words;
};

static void expect_equal(const char *what, size_t found, size_t expected) {
  if (found != expected)
    model_fail("the count of %s is %zu, not %zu", what, found, expected);
}

static void expect_figures(const char *whose, struct ta_figures found, struct ta_figures expected) {
  if (memcmp(&found, &expected, sizeof found) != 0)
    model_fail("%s figures are %zu words, %zu free, %zu+%zu in %zu+%zu blocks, "
               "not %zu, %zu, %zu+%zu in %zu+%zu",
               whose, found.words, found.free_words, found.used_words[TA_MOVABLE],
               found.used_words[TA_FIXED], found.blocks[TA_MOVABLE], found.blocks[TA_FIXED],
               expected.words, expected.free_words, expected.used_words[TA_MOVABLE],
               expected.used_words[TA_FIXED], expected.blocks[TA_MOVABLE],
               expected.blocks[TA_FIXED]);
}

/* After a whole sweep with nothing else between, no free space has an excuse to wait. */
static void meet_hole(struct walk *walk, const ta_word *hole, const ta_word *chunk_end) {
  const size_t number = system_word_number(hole), words = ta_words(*hole);
  walk->figures.free_words += words;
  if (walk->space->cursor != NULL || walk->heap->has_changed)
    return;
  const ta_word *const next = hole + words;
  if (next < chunk_end && (*next == TA_FRAGMENT || ta_is_unmarkable_hole(*next)))
    model_fail("the hole at %p is followed by more free space", (const void *)hole);
  const size_t first_slab = (number + TA_SLAB_WORDS - 1) / TA_SLAB_WORDS;
  if (first_slab + walk->space->policy.least_cut_slabs > (number + words) / TA_SLAB_WORDS)
    return;
  walk->kept_words += words;
  if (walk->kind == TA_MOVABLE || walk->kept_words > walk->heap->may_keep_words)
    model_fail("the sweeper has left empty slabs in the hole at %p", (const void *)hole);
}

static void meet_block(struct walk *walk, const ta_word *header, bool is_swept) {
  struct model_block *const block = model_block_at(header);
  if (block == NULL || block->was_finalised)
    model_fail("the heap has a block at %p that %s", (const void *)header,
               block == NULL ? "was never allocated" : "has been finalised");
  const bool is_large = block->words > TA_MOST_MOVABLE_WORDS;
  if (block->owner != walk->heap ||
      (walk->kind == TA_FIXED ? !is_large && system_refusals() == 0 : is_large))
    model_fail("the block at %p is in the wrong space", (const void *)header);
  if (block->colour == model.dead && is_swept)
    model_fail("the sweeper has missed the dead block at %p", (const void *)header);
  block->was_met = true;
  walk->read_words += model_check_contents(block);
  walk->figures.used_words[walk->kind] += block->words;
  walk->figures.blocks[walk->kind] += block->kind != MODEL_SPARE_WORD;
}

static void walk_chunk(struct walk *walk, struct ta_chunk chunk) {
  for (const ta_word *slab = chunk.start; slab < chunk.end; slab += TA_SLAB_WORDS) {
    const size_t number = system_word_number(slab) / TA_SLAB_WORDS;
    if (holders[number] != NULL || !system_is_mapped(number))
      model_fail("a space holds the slab at %p, which is not its own", (const void *)slab);
    holders[number] = walk->space;
    walk->figures.words += TA_SLAB_WORDS;
  }
  for (const ta_word *header = chunk.start; header < chunk.end; header += ta_words(*header)) {
    if (ta_words(*header) > (size_t)(chunk.end - header))
      model_fail("the header at %p overruns its chunk", (const void *)header);
    walk->read_words++;
    if (ta_is_unmarkable_hole(*header))
      meet_hole(walk, header, chunk.end);
    else if (*header != TA_FRAGMENT)
      meet_block(walk, header, walk->space->cursor == NULL || header < walk->space->cursor);
  }
}

static void check_guest_size(const struct ta_guest *guest, size_t words) {
  expect_equal("a guest's bytes", pieces_bytes_at(guest), sizeof *guest + words * sizeof(ta_word));
}

static void walk_annex(struct walk *walk, const struct ta_annex *annex) {
  walk->kind = TA_FIXED;
  for (enum ta_guest_list list = 0; list < TA_GUEST_LISTS; list++) {
    for (const struct ta_guest *guest = annex->guests[list]; guest != NULL; guest = guest->next) {
      check_guest_size(guest, ta_words(*guest->block));
      meet_block(walk, guest->block, list == TA_SWEPT);
      walk->figures.words += ta_words(*guest->block);
      annexes.pieces++;
    }
  }
  for (const struct ta_guest *spare = annex->spares; spare != NULL; spare = spare->next) {
    check_guest_size(spare, annex->latest_words);
    if (walk->heap->state == MODEL_ORPHAN)
      model_fail("an orphan keeps a spare");
    annexes.pieces++;
  }
  if (annex->reported_slabs < ta_slabs_for(annex->words))
    model_fail("an annex has more than it has reported");
  annexes.slabs += annex->reported_slabs;
}

/* The sample will be read, so it must still be a block of its heap. */
static void check_sample(const struct model_heap *heap) {
  const struct ta_placement *const placement = &heap->local->placement;
  if (placement->sample == NULL)
    return;
  const struct model_block *const block = model_block_at(placement->sample);
  if (block == NULL || block->owner != heap || block->colour == model.dead ||
      block->words != placement->sample_words)
    model_fail("the sample at %p is no live block of its heap", (const void *)placement->sample);
}

static size_t walk_heap(const struct model_heap *heap) {
  struct walk walk = {.heap = heap};
  for (walk.kind = 0; walk.kind < TA_SPACES; walk.kind++) {
    walk.space = &heap->local->spaces[walk.kind];
    for (struct ta_chunk chunk = {0};
         (chunk = ta_space_chunk_from(walk.space, chunk.end)).start != NULL;)
      walk_chunk(&walk, chunk);
  }
  walk_annex(&walk, &heap->local->annex);
  check_sample(heap);
  expect_figures("a heap's", ta_local_figures(heap->local), walk.figures);
  return walk.read_words + walk.figures.words / TA_SLAB_WORDS * sizeof(struct ta_node);
}

static void forget_swept_blocks(void) {
  for (struct model_block *block = model.blocks; block < model.blocks + model.block_count;
       block++) {
    if (block->header != NULL && !block->was_met) {
      if (block->colour != model.dead && block->kind != MODEL_SPARE_WORD)
        model_fail("the live block at %p is gone", (const void *)block->header);
      model_remove(block);
    }
    block->was_met = false;
  }
}

/* Each mapped slab is either in one space or free, and no other slab is either. */
static void check_depot(struct ta_depot *depot) {
  size_t lent_slabs = 0, warm_slabs = 0;
  for (size_t number = 0; number < SYSTEM_SLABS; number++) {
    const ta_word *const start = system_slab(number);
    const size_t slab = ta_depot_slab_of(depot, (uintptr_t)start);
    const bool is_free = ta_bits_test(depot->free, slab), is_lent = holders[number] != NULL;
    const bool is_warm = ta_bits_test(depot->warm, slab);
    if (is_free + is_lent != system_is_mapped(number) || (is_warm && !is_free))
      model_fail("the slab at %p has mapped=%d lent=%d free=%d warm=%d", (const void *)start,
                 system_is_mapped(number), is_lent, is_free, is_warm);
    lent_slabs += is_lent;
    warm_slabs += is_warm;
  }
  const struct ta_depot_figures figures = ta_depot_figures(depot);
  expect_equal("lent slabs", figures.lent_slabs, lent_slabs);
  expect_equal("warm slabs", figures.warm_slabs, warm_slabs);
  expect_equal("annexed slabs", figures.annexed_slabs, annexes.slabs);
  expect_equal("pieces from malloc", pieces_count(), annexes.pieces);
  if (figures.peak_slabs < lent_slabs + annexes.slabs)
    model_fail("the heaps are larger than they ever were");
}

static void check_invariants(const struct ta_world *world) {
  const struct ta_world_view view = {.world = world};
  struct ta_violation violation;
  /* ta_check_slabs visits each slab below the highest. Up to the second window that is millions. */
  enum ta_verdict verdict =
      world->depot.end_slab <= SYSTEM_WINDOW_SLABS ? ta_check_slabs(&view, &violation) : TA_SOUND;
  if (verdict == TA_SOUND)
    verdict = ta_check_spaces(&view, &violation);
  if (verdict == TA_NO_MEMORY)
    model_fail("there is no memory to check the heaps");
  if (verdict == TA_VIOLATED)
    model_fail("%s: %s", ta_invariant_name(violation.invariant), violation.detail);
}

size_t model_compare(struct ta_world *world) {
  size_t read_words = SYSTEM_SLABS + model.block_count, heaps = 0, orphans = 0;
  struct ta_figures unsampled = {0};
  memset(holders, 0, sizeof holders);
  annexes.pieces = annexes.slabs = 0;
  for (const struct model_heap *heap = model.heaps; heap < model.heaps + MODEL_HEAPS; heap++) {
    if (heap->state == MODEL_UNUSED)
      continue;
    heaps++;
    orphans += heap->state == MODEL_ORPHAN;
    read_words += walk_heap(heap);
    model_add_figures(&unsampled, heap->unsampled);
  }
  forget_swept_blocks();
  check_depot(&world->depot);
  check_invariants(world);

  size_t listed = 0;
  for (const struct ta_local *local = world->locals; local != NULL; local = local->next)
    listed++;
  expect_equal("heaps", listed, heaps);
  expect_equal("orphans", world->orphans, orphans);
  expect_equal("allocations", ta_world_allocations(world), model.allocations);
  expect_figures("the unsampled", ta_world_unsampled(world), unsampled);
  return read_words;
}
