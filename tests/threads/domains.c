/* Threads use alloc/domains/ as OCaml 5's domains do, with no more barriers than the runtime has.
 *
 * They share a table of roots. Within a cycle each allocates, sweeps, marks blocks of any heap, and
 * now and then ends and starts afresh. As a cycle turns, one may be absent and close its heap
 * meanwhile. Some cycles begin with a compaction. */
#include "alloc/domains/evacuate.h"
#include "tests/threads/team.h"

#include <stdatomic.h>
#include <stdio.h>

enum { CYCLES = 48, STEPS = 3000, ROOTS = 6000, COMPACTION_PERIOD = 3 };

/* A block has its operations, a serial number, and that number again in its last word. */
enum { LEAST_WORDS = 3, SERIAL = 2 };

static struct ta_world world;
static struct ta_evacuation evacuation;
static enum ta_colour marked = TA_GREY, unmarked = TA_WHITE;
static _Atomic(ta_word *) roots[ROOTS];

/* Relaxed operations order nothing, so these hide no race. */
static atomic_size_t created, finalised, moved;
static atomic_bool was_finalised[CYCLES * STEPS * TEAM_SIZE];

static size_t count(atomic_size_t *counter) {
  return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static void check_block(const ta_word *block) {
  const ta_word header = ta_load_header(block);
  REQUIRE(ta_tag(header) == TA_CUSTOM_TAG && block[ta_words(header) - 1] == block[SERIAL]);
  REQUIRE(!atomic_load_explicit(&was_finalised[block[SERIAL]], memory_order_relaxed));
}

static void finalise(intptr_t value) {
  const ta_word *const block = (const ta_word *)value - 1;
  check_block(block);
  atomic_store_explicit(&was_finalised[block[SERIAL]], true, memory_order_relaxed);
  count(&finalised);
}

static const struct ta_custom_operations operations = {"treealloc.threads", finalise};

static size_t random_words(void) {
  const size_t choice = team_random(1000);
  return LEAST_WORDS + team_random(choice == 0    ? 3 * TA_SLAB_WORDS
                                   : choice < 50  ? 600
                                   : choice < 400 ? TA_MOST_MOVABLE_WORDS
                                                  : 8);
}

static void allocate(struct ta_local *local) {
  const size_t words = random_words();
  ta_word *block = ta_local_allocate_quickly(local, words);
  if (block == NULL)
    block = ta_local_allocate(local, words, words % 4 == 0 ? TA_DENSE : TA_SPARSE);
  REQUIRE(block != NULL);
  block[0] = ta_header(words, marked, TA_CUSTOM_TAG);
  block[1] = (ta_word)&operations;
  block[SERIAL] = block[words - 1] = count(&created);
  atomic_store_explicit(&roots[team_random(ROOTS)], block, memory_order_release);
}

static void mark(size_t root) {
  ta_word *const block = atomic_load_explicit(&roots[root], memory_order_acquire);
  if (block == NULL)
    return;
  check_block(block);
  const ta_word header = ta_load_header(block);
  REQUIRE(ta_colour(header) != world.dead);
  if (ta_colour(header) == unmarked)
    __atomic_store_n(block, (header & ~(ta_word)TA_COLOUR_MASK) | marked, __ATOMIC_RELAXED);
}

static struct ta_local *open_heap(void) {
  struct ta_local *const local = ta_world_open(&world, 0);
  REQUIRE(local != NULL);
  return local;
}

/* Returns the heap that the member has by then, which is swept. */
static struct ta_local *run_cycle(size_t member, struct ta_local *local, size_t steps) {
  for (size_t step = 0; step < steps; step++) {
    const size_t choice = team_random(2000);
    if (choice == 0) {
      ta_local_sweep(local, SIZE_MAX);
      ta_world_close(local);
      local = open_heap();
    } else if (choice < 5) {
      REQUIRE((ta_world_sample(local).words - local->annex.words) % TA_SLAB_WORDS == 0);
      const struct ta_figures unsampled = ta_world_unsampled(&world);
      REQUIRE(unsampled.free_words + unsampled.used_words[TA_FIXED] <= unsampled.words);
    } else if (choice < 20) {
      ta_local_sweep(local, 1);
    } else if (choice < 600) {
      mark(team_random(ROOTS));
    } else {
      allocate(local);
    }
  }
  for (size_t root = member; root < ROOTS; root += TEAM_SIZE)
    mark(root);
  ta_local_sweep(local, SIZE_MAX);
  return local;
}

static void turn_colours(size_t domains) {
  const enum ta_colour dead = unmarked;
  unmarked = marked;
  marked = world.dead;
  ta_world_turn_cycle(&world, dead, domains);
}

static void mend_roots(size_t member) {
  for (size_t root = member; root < ROOTS; root += TEAM_SIZE) {
    ta_word *const block = atomic_load_explicit(&roots[root], memory_order_relaxed);
    if (block == NULL)
      continue;
    ta_word *const present =
        (ta_word *)ta_evacuation_forward(&evacuation, &world, (ta_word)(block + 1)) - 1;
    if (present != block)
      count(&moved);
    atomic_store_explicit(&roots[root], present, memory_order_relaxed);
  }
}

/* As integration/ocaml5/tree/compact.c does. `local` is NULL for a member that has no domain. */
static void compact(size_t member, struct ta_local *local) {
  if (local != NULL)
    ta_evacuate(&evacuation, local);
  team_barrier();
  if (evacuation.moved_any)
    mend_roots(member);
  team_barrier();
  if (local != NULL)
    ta_evacuation_sweep(local);
  team_barrier();
  if (member == 0) {
    ta_evacuation_clear(&evacuation, &world);
    ta_depot_give_back_all(&world.depot);
  }
}

/* Returns the heap that the member has afterwards. Member 0 is never absent. */
static struct ta_local *stop_the_world(size_t member, struct ta_local *local, size_t cycle) {
  const size_t absent = cycle % TEAM_SIZE;
  const bool is_absent = member == absent && member != 0;
  const bool closes_early = cycle / TEAM_SIZE % 2 == 0;
  team_barrier();
  if (member == 0)
    turn_colours(absent == 0 ? TEAM_SIZE : TEAM_SIZE - 1);
  if (is_absent && closes_early)
    ta_world_close(local);
  team_barrier();
  if (!is_absent)
    REQUIRE(ta_world_begin_cycle(local));
  else if (!closes_early)
    ta_world_close(local);
  if (cycle % COMPACTION_PERIOD == 0 && cycle < CYCLES / 2)
    compact(member, is_absent ? NULL : local);
  team_barrier();
  return is_absent ? open_heap() : local;
}

/* The second half has no compaction, and ends in a quiet time, so that the sweepers give back. */
static void act_as_domain(size_t member) {
  struct ta_local *local = open_heap();
  for (size_t cycle = 0; cycle < CYCLES; cycle++) {
    const bool is_quiet = cycle >= CYCLES * 3 / 4;
    for (size_t root = member; is_quiet && root < ROOTS; root += TEAM_SIZE)
      atomic_store_explicit(&roots[root], NULL, memory_order_relaxed);
    local = stop_the_world(member, run_cycle(member, local, is_quiet ? 100 : STEPS), cycle);
  }
  ta_local_sweep(local, SIZE_MAX);
  ta_world_close(local);
}

int main(void) {
  team_init_world(&world, TA_BLUE);
  team_run(act_as_domain);
  struct ta_local *const last = open_heap();
  REQUIRE(ta_world_adopt_all(last));
  ta_local_destroy(last);
  ta_world_close(last);
  REQUIRE(moved > 0 && finalised == created && ta_world_allocations(&world) == created);
  REQUIRE(world.locals == NULL && ta_depot_figures(&world.depot).lent_slabs == 0);
  printf("domains: no race among %zu allocations and %zu moves\n", (size_t)created, (size_t)moved);
  return 0;
}
