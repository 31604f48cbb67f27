#include "alloc/domains/world.h"

#include <errno.h>

enum {
  /* Holes of some slabs are of use to large blocks, and cutting them out would waste their ends. */
  FIXED_CUT_SLABS = 4,
  /* A domain inherits orphans if it allocated at least this part of what the busiest did. */
  HEIR_SHARE = 4,
};

static void add_figures(struct ta_figures *sum, const struct ta_figures *part, int sign) {
  const size_t factor = (size_t)sign; /* the sums wrap, so -1 subtracts */
  sum->words += factor * part->words;
  sum->free_words += factor * part->free_words;
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++) {
    sum->used_words[kind] += factor * part->used_words[kind];
    sum->blocks[kind] += factor * part->blocks[kind];
  }
}

/* Growth reads the count without the lock. */
static void count_orphans(struct ta_world *world, int change) {
  __atomic_store_n(&world->orphans, world->orphans + (size_t)change, __ATOMIC_RELAXED);
}

void ta_world_init(struct ta_world *world, struct ta_world_settings settings) {
  world->dead = settings.dead;
  world->discount = settings.discount;
  world->source = settings.source;
  world->node_source = settings.node_source;
  if (settings.gives_back) /* malloc could not be kept from it */
    world->guest_source = settings.guest_source;
  pthread_mutex_init(&world->lock, NULL);
  ta_depot_init(&world->depot, settings.base, settings.huge_pages, settings.gives_back);
}

struct ta_local *ta_world_open(struct ta_world *world, size_t least_lane_slabs) {
  struct ta_local *const local = world->source.allocate(1, sizeof *local);
  if (local == NULL)
    return NULL;
  local->world = world;
  local->annex = (struct ta_annex){.source = &world->guest_source, .depot = &world->depot};
  ta_space_init(&local->spaces[TA_MOVABLE], &world->depot, world->node_source,
                (struct ta_space_policy){1, least_lane_slabs, false});
  ta_space_init(&local->spaces[TA_FIXED], &world->depot, world->node_source,
                (struct ta_space_policy){FIXED_CUT_SLABS, SIZE_MAX, true});
  pthread_mutex_lock(&world->lock);
  ta_placement_inherit(&local->placement, &world->legacy, &local->annex, &local->spaces[TA_FIXED]);
  local->cycle = world->cycle;
  local->next = world->locals;
  world->locals = local;
  pthread_mutex_unlock(&world->lock);
  return local;
}

/* Frees an orphan that has no memory. */
static void dispose(struct ta_world *world, struct ta_local *orphan) {
  struct ta_local **link = &world->locals;
  while (*link != orphan)
    link = &(*link)->next;
  *link = orphan->next;
  count_orphans(world, -1);
  world->closed_allocations += orphan->allocations;
  const int saved_errno = errno;
  world->source.deallocate(orphan);
  errno = saved_errno;
}

void ta_world_close(struct ta_local *local) {
  struct ta_world *const world = local->world;
  pthread_mutex_lock(&world->lock);
  world->legacy = ta_placement_bequeath(&local->placement);
  ta_annex_free_spares(&local->annex);
  add_figures(&world->unsampled, &local->unsampled, -1);
  local->unsampled = ta_local_figures(local);
  add_figures(&world->unsampled, &local->unsampled, 1);
  local->is_orphan = true;
  count_orphans(world, 1);
  /* An heir has to learn of the memory that the annex has left idle, too. */
  if (local->unsampled.words == 0 && !local->annex.vacancy.has_room)
    dispose(world, local);
  pthread_mutex_unlock(&world->lock);
}

/* Moves all of `other` into `local`, or nothing. An orphan is then freed. */
static bool adopt(struct ta_local *local, struct ta_local *other) {
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    if (!ta_radix_align(&local->spaces[kind].heap.holes.radix,
                        &other->spaces[kind].heap.holes.radix))
      return false;
  /* The blocks change hands, but each stays an allocation of the heap that made it. */
  other->allocations += ta_local_blocks(other);
  local->allocations -= ta_local_blocks(other);
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    ta_space_absorb(&local->spaces[kind], &other->spaces[kind]);
  ta_annex_absorb(&local->annex, &other->annex);
  other->placement.sample = NULL;
  add_figures(&local->unsampled, &other->unsampled, 1);
  other->unsampled = (struct ta_figures){0};
  if (other->is_orphan)
    dispose(local->world, other);
  return true;
}

bool ta_world_adopt_for(struct ta_local *local, size_t words) {
  struct ta_world *const world = local->world;
  if (__atomic_load_n(&world->orphans, __ATOMIC_RELAXED) == 0)
    return false;
  pthread_mutex_lock(&world->lock);
  struct ta_local *other = world->locals;
  while (other != NULL &&
         !(other->is_orphan && ta_local_space(other, words)->heap.free_words >= words))
    other = other->next;
  const bool adopted = other != NULL && adopt(local, other);
  pthread_mutex_unlock(&world->lock);
  return adopted;
}

static bool adopt_orphans(struct ta_local *local, size_t count) {
  for (struct ta_local *other = local->world->locals, *next; other != NULL && count > 0;
       other = next) {
    next = other->next;
    if (!other->is_orphan)
      continue;
    if (!adopt(local, other))
      return false;
    count--;
  }
  return true;
}

bool ta_world_adopt_all(struct ta_local *local) {
  pthread_mutex_lock(&local->world->lock);
  const bool adopted = adopt_orphans(local, SIZE_MAX);
  pthread_mutex_unlock(&local->world->lock);
  return adopted;
}

static uint64_t recent_allocations(const struct ta_local *local) {
  return ta_local_allocations(local) - local->allocations_at_cycle;
}

/* Returns the most blocks that one domain allocated in the cycle that has ended. */
static uint64_t choose_heirs(struct ta_world *world) {
  uint64_t most = 0;
  for (const struct ta_local *local = world->locals; local != NULL; local = local->next)
    if (recent_allocations(local) > most)
      most = recent_allocations(local);
  world->awaited_heirs = 0;
  for (struct ta_local *local = world->locals; local != NULL; local = local->next) {
    local->is_heir = !local->is_orphan && recent_allocations(local) >= most / HEIR_SHARE;
    world->awaited_heirs += local->is_heir;
    local->allocations_at_cycle = ta_local_allocations(local);
  }
  return most;
}

void ta_world_turn_cycle(struct ta_world *world, enum ta_colour dead, size_t domains) {
  pthread_mutex_lock(&world->lock);
  world->dead = dead;
  world->cycle++;
  world->awaited_domains = domains;
  const bool was_forced = choose_heirs(world) == 0;
  pthread_mutex_unlock(&world->lock);
  ta_depot_end_cycle(&world->depot);
  /* A cycle without allocation was asked for by the program. It has no slices over which to spread
   * the work, and no promise of a short pause. */
  if (was_forced)
    ta_depot_give_back(&world->depot, SIZE_MAX);
}

/* Empties the heaps whose domains are ending, and took no part in the cycle. No orphan is left by
 * now, so `adopt` frees none of the heaps that this walks. */
static bool adopt_absent(struct ta_local *local) {
  for (struct ta_local *other = local->world->locals; other != NULL; other = other->next)
    if (other->cycle != local->cycle && !adopt(local, other))
      return false;
  return true;
}

bool ta_world_begin_cycle(struct ta_local *local) {
  struct ta_world *const world = local->world;
  bool adopted = true;
  pthread_mutex_lock(&world->lock);
  local->cycle = world->cycle;
  if (--world->awaited_domains == 0) {
    adopted = adopt_orphans(local, SIZE_MAX) && adopt_absent(local);
  } else if (local->is_heir) {
    const size_t heirs = world->awaited_heirs--;
    adopted = adopt_orphans(local, (world->orphans + heirs - 1) / heirs);
  }
  pthread_mutex_unlock(&world->lock);
  ta_local_begin_sweep(local);
  /* Dead blocks may come last in a sweep, so a rebate carries over. That of a burst does not. */
  const size_t most_words =
      (local->spaces[TA_MOVABLE].used_words + local->spaces[TA_FIXED].used_words) / 4;
  local->rebate_words = ta_smaller(local->rebate_words, most_words);
  return adopted;
}

struct ta_figures ta_world_sample(struct ta_local *local) {
  if (local->unsampled.words != 0) {
    pthread_mutex_lock(&local->world->lock);
    add_figures(&local->world->unsampled, &local->unsampled, -1);
    local->unsampled = (struct ta_figures){0};
    pthread_mutex_unlock(&local->world->lock);
  }
  return ta_local_figures(local);
}

struct ta_figures ta_world_unsampled(struct ta_world *world) {
  pthread_mutex_lock(&world->lock);
  const struct ta_figures figures = world->unsampled;
  pthread_mutex_unlock(&world->lock);
  return figures;
}

uint64_t ta_world_allocations(struct ta_world *world) {
  pthread_mutex_lock(&world->lock);
  uint64_t allocations = world->closed_allocations;
  for (const struct ta_local *local = world->locals; local != NULL; local = local->next)
    allocations += ta_local_allocations(local);
  pthread_mutex_unlock(&world->lock);
  return allocations;
}
