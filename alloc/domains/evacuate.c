#include "alloc/domains/evacuate.h"

#include <string.h>

enum {
  DENSITIES = 32,    /* slabs are ranked by which thirty-second of them is live */
  FULL_DENSITY = 31, /* from here up, emptying a slab gains too little */
  WASTE_SHARE = 8,   /* a slab is emptied if this part of it is in holes that are too small */
  RARE_SHARE = 8,    /* sizes that hold less than this part of the live words cannot fill holes */
  WORTH_SHARE = 64,  /* nothing moves unless that frees this part of the slabs */
};

struct slab {
  ta_word *start;
  ta_word *first_header; /* of whatever covers `start` */
  uint32_t live_words, usable_words;
  bool is_chosen;
};

struct plan {
  struct ta_space *space;
  enum ta_colour dead;
  struct slab *slabs; /* in address order */
  size_t count;
  size_t words_by_size[TA_MOST_MOVABLE_WORDS + 1];
};

static bool is_live(const struct plan *plan, ta_word header) {
  return ta_space_is_block(header) && ta_colour(header) != plan->dead;
}

static void survey_chunk(struct plan *plan, struct ta_chunk chunk) {
  ta_word *block = chunk.start, *previous = block;
  for (ta_word *start = chunk.start; start < chunk.end; start += TA_SLAB_WORDS) {
    const ta_word *const end = start + TA_SLAB_WORDS;
    ta_word *const first_header = block > start ? previous : block;
    size_t live_words = block > start && is_live(plan, *previous) ? (size_t)(block - start) : 0;
    for (; block < end; previous = block, block = ta_step_over(block, ta_words(*block))) {
      if (is_live(plan, *block)) {
        plan->words_by_size[ta_words(*block)] += ta_words(*block);
        live_words += ta_words(*block);
      }
    }
    if (block > end && is_live(plan, *previous))
      live_words -= (size_t)(block - end);
    plan->slabs[plan->count++] = (struct slab){start, first_header, (uint32_t)live_words, 0, false};
  }
}

/* The smallest hole that a fair part of the live blocks could use. */
static size_t least_usable_words(const struct plan *plan) {
  size_t total_words = 0, smaller_words = 0, words = TA_MIN_HOLE_WORDS;
  for (size_t size = 0; size <= TA_MOST_MOVABLE_WORDS; size++)
    total_words += plan->words_by_size[size];
  while ((smaller_words += plan->words_by_size[words]) < total_words / RARE_SHARE)
    words++;
  return words;
}

/* The words that blocks of `block_words` could fill in the holes that start in a slab. */
static size_t usable_words(struct ta_radix *radix, const ta_word *start, size_t block_words) {
  const struct ta_node *const leaf = ta_radix_leaf(radix, start);
  size_t usable = 0;
  for (size_t words = block_words; words < TA_LARGE_WORDS; words++)
    for (ta_word link = leaf->small[words]; link != 0; link = *ta_buckets_field(leaf, link))
      usable += words - words % block_words;
  for (unsigned granule = 0; granule < TA_FANOUT; granule++) {
    for (const ta_word *hole = leaf->first[granule]; hole != NULL; hole = ta_tree_link(hole)) {
      const size_t within_words = (size_t)(start + TA_SLAB_WORDS - hole);
      const size_t words = ta_smaller(ta_words(*hole), within_words);
      usable += words - words % block_words;
    }
  }
  return usable;
}

/* The sum can exceed a slab, since a small hole may reach into the next. */
static bool is_wasteful(const struct slab *slab) {
  return slab->live_words + slab->usable_words < TA_SLAB_WORDS - TA_SLAB_WORDS / WASTE_SHARE;
}

static size_t density(const struct slab *slab) {
  return (size_t)slab->live_words * DENSITIES / TA_SLAB_WORDS;
}

/* Chooses the sparsest slabs, and among equals the highest, while the others have room for them. */
static void choose(struct plan *plan) {
  const size_t block_words = least_usable_words(plan);
  size_t room_words = 0, moving_words = 0, wasted_words = 0, wasteful_words = 0;
  struct slab *const end = plan->slabs + plan->count;
  for (struct slab *slab = plan->slabs; slab < end; slab++) {
    slab->usable_words =
        (uint32_t)usable_words(&plan->space->heap.holes.radix, slab->start, block_words);
    room_words += slab->usable_words;
    if (is_wasteful(slab)) {
      wasted_words += TA_SLAB_WORDS - slab->live_words;
      wasteful_words += slab->live_words;
    }
  }
  /* Wasteful slabs may move to new ones, if that frees one at least. */
  for (struct slab *slab = plan->slabs; slab < end && wasted_words >= TA_SLAB_WORDS; slab++) {
    slab->is_chosen = is_wasteful(slab);
    room_words -= slab->is_chosen ? slab->usable_words : 0;
  }
  moving_words = wasted_words >= TA_SLAB_WORDS ? wasteful_words : 0;
  for (size_t rank = 0; rank < FULL_DENSITY; rank++) {
    for (struct slab *slab = end; slab-- > plan->slabs;) {
      if (slab->is_chosen || density(slab) != rank)
        continue;
      if (moving_words + slab->live_words + slab->usable_words > room_words)
        return;
      slab->is_chosen = true;
      moving_words += slab->live_words;
      room_words -= slab->usable_words;
    }
  }
}

/* Once any block has moved, every pointer in the process has to be visited. */
static bool is_worthwhile(const struct plan *plan) {
  size_t freed_words = 0;
  for (const struct slab *slab = plan->slabs; slab < plan->slabs + plan->count; slab++)
    if (slab->is_chosen && slab->live_words != 0)
      freed_words += TA_SLAB_WORDS - (is_wasteful(slab) ? slab->live_words : 0);
  return freed_words >= plan->count * TA_SLAB_WORDS / WORTH_SHARE;
}

/* Turns the holes of a slab into dead blocks, so that nothing moves into them. */
static void close_holes(const struct plan *plan, const struct slab *slab) {
  struct ta_space *const space = plan->space;
  for (ta_word *block = slab->first_header; block < slab->start + TA_SLAB_WORDS;
       block += ta_words(*block)) {
    if (ta_is_unmarkable_hole(*block)) {
      ta_heap_withdraw(&space->heap, block);
      *block = ta_header(ta_words(*block), plan->dead, TA_ABSTRACT_TAG);
      space->used_words += ta_words(*block);
      space->blocks++;
    }
  }
}

static void note_slab(struct ta_evacuation *evacuation, const struct ta_depot *depot,
                      const ta_word *address) {
  const size_t slab = ta_depot_slab_of(depot, (uintptr_t)address);
  __atomic_fetch_or(&evacuation->slabs[slab / 64], UINT64_C(1) << slab % 64, __ATOMIC_RELAXED);
}

/* Returns false if memory has run out. */
static bool move_blocks(struct ta_evacuation *evacuation, const struct plan *plan,
                        const struct slab *slab) {
  struct ta_space *const space = plan->space;
  if (slab->live_words == 0)
    return true;
  __atomic_store_n(&evacuation->moved_any, true, __ATOMIC_RELAXED);
  /* The first and the last block may lie partly in the slabs on either side. */
  note_slab(evacuation, space->depot, slab->first_header);
  note_slab(evacuation, space->depot, slab->start);
  const ta_word *const end = slab->start + TA_SLAB_WORDS;
  for (ta_word *block = slab->first_header; block < end; block += ta_words(*block)) {
    if (!is_live(plan, *block))
      continue;
    const size_t words = ta_words(*block);
    ta_word *const copy = ta_space_allocate(space, words, TA_FROM_SYSTEM);
    if (copy == NULL)
      return false;
    memcpy(copy, block, words * sizeof *block);
    block[0] = ta_header(words, plan->dead, TA_ABSTRACT_TAG);
    block[1] = (ta_word)(copy + 1);
    if (block + words > end)
      note_slab(evacuation, space->depot, end);
  }
  return true;
}

void ta_evacuate(struct ta_evacuation *evacuation, struct ta_local *local) {
  const struct ta_node_source source = local->world->source;
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  struct plan plan = {.space = space, .dead = local->world->dead};
  if (space->slabs == 0 || (plan.slabs = source.allocate(space->slabs, sizeof *plan.slabs)) == NULL)
    return;
  ta_space_mix_all(space);
  ta_heap_close_bump(&space->heap);
  for (struct ta_chunk chunk = {0}; (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
    survey_chunk(&plan, chunk);
  choose(&plan);

  const size_t blocks_before = space->blocks;
  const struct slab *const end = plan.slabs + (is_worthwhile(&plan) ? plan.count : 0);
  for (const struct slab *slab = plan.slabs; slab < end; slab++)
    if (slab->is_chosen)
      close_holes(&plan, slab);
  for (const struct slab *slab = plan.slabs; slab < end; slab++)
    if (slab->is_chosen && !move_blocks(evacuation, &plan, slab))
      break;
  /* Neither a copy nor a closed hole is an allocation of the program's. */
  local->allocations -= space->blocks - blocks_before;
  source.deallocate(plan.slabs);
  ta_space_begin_sweep(space); /* again, for the slabs that have been added */
}

void ta_evacuation_sweep(struct ta_local *local) {
  /* The program wants memory back, so even a hole between large blocks gives up its whole slabs. */
  struct ta_space *const fixed = &local->spaces[TA_FIXED];
  const size_t least_cut_slabs = fixed->policy.least_cut_slabs;
  fixed->policy.least_cut_slabs = 1;
  fixed->kept_words = 0;
  ta_local_sweep(local, SIZE_MAX);
  fixed->policy.least_cut_slabs = least_cut_slabs;
  ta_annex_compact(&local->annex);
  local->work_words = local->freed_words = 0;
  ta_local_begin_sweep(local);
}

void ta_evacuation_clear(struct ta_evacuation *evacuation, struct ta_world *world) {
  pthread_mutex_lock(&world->depot.lock);
  const size_t end_slab = world->depot.end_slab;
  pthread_mutex_unlock(&world->depot.lock);
  memset(evacuation->slabs, 0, (end_slab + 63) / 64 * sizeof *evacuation->slabs);
  evacuation->moved_any = false;
}
