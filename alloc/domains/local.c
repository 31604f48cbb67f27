#include "alloc/domains/local.h"

#include "alloc/bounds.h"
#include "alloc/domains/world.h"

enum {
  /* Before it grows, a space sweeps this far in search of room: 8 MiB of small blocks, and more for
   * a large block. That is many times what it then grows by, and still a short pause. */
  SEARCH_WORDS = 128 * TA_SLAB_WORDS,
  LARGE_BLOCK_WORDS = 256, /* sweeping a larger block takes no longer than this many small words */
  SEARCH_WORDS_PER_WORD = 4,
  BRISK_WORDS_PER_BLOCK = 32,
  MANY_LARGE_BLOCKS = 4096,
  SMALL_BLOCKS_PER_LARGE = 8,
  SPARED_REQUESTS = 4096,               /* a refusal costs several system calls */
  GIVE_BACK_SLABS = TA_HUGE_PAGE_SLABS, /* after each call of ta_local_sweep */
};

/* Returns how many of the live words go uncounted: at most half, so that a slice stays bounded. */
static size_t take_rebate(struct ta_local *local, size_t live_words, size_t new_words) {
  const size_t earned_words = local->rebate_words + new_words;
  const size_t words = ta_smaller(earned_words, live_words / 2);
  local->rebate_words = earned_words - words;
  return words;
}

/* More cycles cost time for each small block, and save memory for each dead word. Where a few large
 * blocks come and go among many small ones, that is a bad bargain: those are hardly any work
 * otherwise, and are often not resident. */
static bool is_brisk(const struct ta_local *local, enum ta_space_kind kind) {
  const struct ta_space *const movable = &local->spaces[TA_MOVABLE];
  const struct ta_space *const fixed = &local->spaces[TA_FIXED];
  return movable->slabs + fixed->slabs >= local->world->discount.least_brisk_slabs &&
         (kind == TA_MOVABLE ||
          fixed->slabs * TA_SLAB_WORDS >= BRISK_WORDS_PER_BLOCK * movable->blocks);
}

/* Marking a large block costs little beside allocating it. So where they are a good part of all
 * blocks, and enough to outweigh a cycle's fixed cost, more cycles are a cheap way to save memory.
 */
static bool has_many_large_blocks(const struct ta_local *local) {
  return local->spaces[TA_FIXED].blocks >=
         ta_larger(MANY_LARGE_BLOCKS, local->spaces[TA_MOVABLE].blocks / SMALL_BLOCKS_PER_LARGE);
}

/* What the swept words of a step count for in the GC's pacing. */
static size_t work_for(struct ta_local *local, enum ta_space_kind kind, struct ta_swept swept,
                       size_t passed_words) {
  const struct ta_discount *const discount = &local->world->discount;
  /* A step over holes is work too, if only a little: the runtime takes no work for the end. */
  size_t work_words = 1 + swept.live_words;
  if (discount->counts_holes && kind == TA_MOVABLE)
    work_words += passed_words - swept.live_words - swept.dead_words;
  size_t dead_words = swept.dead_words >> discount->dead_log[kind];
  if (!is_brisk(local, kind))
    return work_words + dead_words;
  const bool is_among_few = kind == TA_FIXED && !has_many_large_blocks(local);
  if (kind == TA_FIXED && !is_among_few)
    dead_words = swept.dead_words / 16;
  else if (!discount->has_rebate)
    dead_words /= 4;
  if (discount->has_rebate)
    work_words -= take_rebate(local, swept.live_words, swept.dead_words / (is_among_few ? 2 : 1));
  return work_words + dead_words;
}

/* Returns what the step has cost, as a number of words of small blocks. */
static size_t sweep_step(struct ta_local *local, struct ta_space *space) {
  struct ta_swept swept;
  const size_t passed_words = ta_space_sweep_step(space, local->world->dead, &swept);
  local->work_words +=
      work_for(local, (enum ta_space_kind)(space - local->spaces), swept, passed_words);
  local->freed_words += swept.dead_words;
  local->allocations += swept.dead_blocks;
  const size_t words = swept.live_words + swept.dead_words;
  if (!space->policy.is_for_large)
    return words;
  /* The step has not counted its live blocks, so they are taken to be of the space's mean size. */
  const size_t blocks =
      1 + swept.dead_blocks + swept.live_words * space->blocks / (space->used_words + 1);
  return ta_smaller(words, blocks * LARGE_BLOCK_WORDS);
}

/* Guests count in full, and come last, as on the stock heap. */
static void sweep_guest(struct ta_local *local) {
  const struct ta_swept swept =
      ta_annex_sweep_step(&local->annex, local->world->dead, ta_placement_fate(&local->placement));
  local->work_words += swept.live_words + swept.dead_words;
  local->freed_words += swept.dead_words;
  local->allocations += swept.dead_blocks;
}

void ta_local_begin_sweep(struct ta_local *local) {
  ta_placement_begin_sweep(&local->placement, local->world->dead);
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    ta_space_begin_sweep(&local->spaces[kind]);
  ta_annex_begin_sweep(&local->annex);
}

/* Large blocks come first, because they give the most room for the least work. */
static struct ta_space *unswept_space(struct ta_local *local) {
  return &local->spaces[local->spaces[TA_FIXED].cursor != NULL ? TA_FIXED : TA_MOVABLE];
}

size_t ta_local_sweep(struct ta_local *local, size_t budget_words) {
  const size_t before = local->work_words;
  while (local->work_words - before < budget_words && !ta_local_is_swept(local)) {
    if (ta_local_has_swept_spaces(local))
      sweep_guest(local);
    else
      sweep_step(local, unswept_space(local));
  }
  ta_depot_give_back(&local->world->depot, GIVE_BACK_SLABS);
  ta_annex_trim_if_due(&local->annex);
  return local->work_words - before;
}

size_t ta_local_pace_sweep(struct ta_local *local, size_t budget_words) {
  const size_t early_words = local->work_words;
  ta_local_sweep(local, budget_words - ta_smaller(budget_words, early_words));
  /* The host asks for small portions, and a few giants must not take thousands of calls. */
  const size_t portion_words = ta_larger(budget_words, ta_larger(early_words / 4, TA_SLAB_WORDS));
  const size_t done_words = early_words > portion_words ? portion_words : local->work_words;
  local->work_words -= done_words;
  return done_words;
}

/* Room that the process has already paid for, without sweeping. */
static ta_word *reuse(struct ta_space *space, size_t words) {
  ta_word *const block = ta_space_place(space, words);
  return block != NULL ? block : ta_space_grow(space, words, TA_FROM_WARM, TA_DENSE);
}

static void tell_watcher(const struct ta_world *world, bool begins) {
  if (world->search_watcher != NULL)
    world->search_watcher(begins);
}

static ta_word *sweep_for(struct ta_local *local, size_t words, size_t most_words) {
  if (ta_local_has_swept_spaces(local))
    return NULL;
  struct ta_space *const space = ta_local_space(local, words);
  ta_word *block = NULL;
  tell_watcher(local->world, true);
  for (size_t visited = 0;
       block == NULL && visited < most_words && !ta_local_has_swept_spaces(local);) {
    const size_t freed_words = local->freed_words;
    visited += sweep_step(local, space->cursor != NULL ? space : unswept_space(local));
    if (local->freed_words != freed_words || ta_local_has_swept_spaces(local))
      block = reuse(space, words);
  }
  tell_watcher(local->world, false);
  return block;
}

/* Room that needs no new memory. */
static ta_word *find_room(struct ta_local *local, size_t words) {
  struct ta_space *const space = ta_local_space(local, words);
  ta_word *block = reuse(space, words);
  if (block == NULL)
    block = sweep_for(local, words, SEARCH_WORDS + SEARCH_WORDS_PER_WORD * words);
  if (block == NULL && ta_space_shed(&local->spaces[TA_FIXED]))
    block = reuse(space, words);
  if (block == NULL && ta_world_adopt_for(local, words))
    block = ta_space_place(space, words);
  return block != NULL ? block : ta_space_place_by_mixing(space, words);
}

/* Counts a block that has been placed in its own space. NULL stays NULL. */
static ta_word *count(struct ta_local *local, ta_word *block, size_t words) {
  if (block != NULL)
    ta_space_count(ta_local_space(local, words), words);
  return block;
}

/* Small blocks never go to malloc, since a compaction has to move them. */
static bool can_be_guest(const struct ta_local *local, size_t words) {
  return words > TA_MOST_MOVABLE_WORDS && local->annex.source->allocate != NULL;
}

/* The system has refused more slabs, so a long pause is the lesser evil. */
static ta_word *scrape_room(struct ta_local *local, size_t words, enum ta_use use) {
  struct ta_space *const space = ta_local_space(local, words);
  ta_world_adopt_all(local);
  ta_local_sweep(local, SIZE_MAX);
  ta_annex_free_spares(&local->annex);
  ta_space_shed(&local->spaces[TA_FIXED]);
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    ta_space_mix_all(&local->spaces[kind]);
  ta_word *block = ta_heap_allocate(&space->heap, words);
  /* malloc keeps the addresses of dead guests, even once it has given their pages back. */
  if (block == NULL && can_be_guest(local, words) &&
      (block = ta_annex_allocate(&local->annex, words)) != NULL)
    return block;
  /* A minor collection cannot raise Out_of_memory, and it promotes no larger block than this. */
  const enum ta_source source = words <= TA_BUMP_WORDS ? TA_FROM_THE_LAST : TA_FROM_SYSTEM;
  return count(local, block != NULL ? block : ta_space_grow(space, words, source, use), words);
}

/* A small block that can never move is better than none: promotion cannot fail gracefully. */
static ta_word *take_any_hole(struct ta_local *local, size_t words) {
  for (struct ta_space *space = local->spaces; space < local->spaces + TA_SPACES; space++) {
    ta_word *const block = ta_heap_allocate(&space->heap, words);
    if (block != NULL) {
      ta_space_count(space, words);
      return block;
    }
  }
  return NULL;
}

/* On the stock heap any large block would use the memory that dead guests have left in malloc. */
static ta_word *take_vacancy(struct ta_local *local, size_t words) {
  const bool may = can_be_guest(local, words) && !local->placement.prefers_slabs;
  return may ? ta_annex_allocate_in_room(&local->annex, words) : NULL;
}

static ta_word *allocate_in_spaces(struct ta_local *local, size_t words, enum ta_use use) {
  const bool is_small = words <= TA_MOST_MOVABLE_WORDS;
  ta_word *block = NULL;
  if (is_small && local->spared_requests > 0) {
    local->spared_requests--;
    if ((block = take_any_hole(local, words)) != NULL)
      return block;
  }
  block = count(local, find_room(local, words), words);
  if (block == NULL)
    block = take_vacancy(local, words);
  if (block == NULL)
    block = count(local, ta_space_grow(ta_local_space(local, words), words, TA_FROM_SYSTEM, use),
                  words);
  if (block == NULL)
    block = scrape_room(local, words, use);
  if (block == NULL && is_small) {
    local->spared_requests = SPARED_REQUESTS;
    block = take_any_hole(local, words);
  }
  return block;
}

/* On the stock heap a bulky block would use the memory that smaller ones have left in malloc. */
static ta_word *take_hole_before_growth(struct ta_local *local, size_t words) {
  if (!ta_annex_would_grow(&local->annex, words))
    return NULL;
  struct ta_space *const fixed = &local->spaces[TA_FIXED];
  /* Long holes go to the depot, which gives them back as the annex grows. */
  ta_space_shed(fixed);
  return count(local, ta_space_place(fixed, words), words);
}

static ta_word *allocate_bulky(struct ta_local *local, size_t words, enum ta_use use) {
  const enum ta_place place = ta_placement_choose(&local->placement, words);
  const bool wants_slabs = place == TA_IN_SLABS;
  ta_word *block = wants_slabs ? NULL : take_hole_before_growth(local, words);
  if (block != NULL)
    return block;
  block =
      wants_slabs ? allocate_in_spaces(local, words, use) : ta_annex_allocate(&local->annex, words);
  if (block == NULL)
    return wants_slabs ? NULL : allocate_in_spaces(local, words, use);
  if (place != TA_ONLY_IN_ANNEX)
    ta_placement_note(&local->placement, block, words);
  return block;
}

ta_word *ta_local_allocate(struct ta_local *local, size_t words, enum ta_use use) {
  return ta_is_bulky(words, use) && can_be_guest(local, words)
             ? allocate_bulky(local, words, use)
             : allocate_in_spaces(local, words, use);
}

void ta_local_destroy(struct ta_local *local) {
  /* A finaliser may read other blocks, so no memory goes before the last one has run. */
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    ta_space_finalise_all(&local->spaces[kind]);
  ta_annex_finalise_all(&local->annex);
  local->allocations = ta_local_allocations(local);
  local->placement.sample = NULL;
  ta_annex_empty(&local->annex);
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    ta_space_empty(&local->spaces[kind]);
}

struct ta_figures ta_local_figures(const struct ta_local *local) {
  struct ta_figures figures = {0};
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++) {
    const struct ta_space *const space = &local->spaces[kind];
    figures.words += space->slabs * TA_SLAB_WORDS;
    figures.free_words += space->heap.free_words;
    figures.used_words[kind] = space->used_words;
    figures.blocks[kind] = space->blocks;
  }
  figures.words += local->annex.words;
  figures.used_words[TA_FIXED] += local->annex.words;
  figures.blocks[TA_FIXED] += local->annex.blocks;
  return figures;
}
