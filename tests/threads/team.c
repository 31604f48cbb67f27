#include "tests/threads/team.h"

#include "alloc/malloc_limits.h"
#include "alloc/nodes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static pthread_barrier_t barrier;
static void (*team_work)(size_t member);
static _Thread_local uint64_t seed;

static void *start_member(void *member) {
  seed = (uintptr_t)member;
  team_work((size_t)member);
  return NULL;
}

void team_run(void (*work)(size_t member)) {
  pthread_t threads[TEAM_SIZE];
  team_work = work;
  REQUIRE(pthread_barrier_init(&barrier, NULL, TEAM_SIZE) == 0);
  for (size_t member = 0; member < TEAM_SIZE; member++)
    REQUIRE(pthread_create(&threads[member], NULL, start_member, (void *)member) == 0);
  for (size_t member = 0; member < TEAM_SIZE; member++)
    REQUIRE(pthread_join(threads[member], NULL) == 0);
  pthread_barrier_destroy(&barrier);
}

void team_barrier(void) {
  pthread_barrier_wait(&barrier);
}

size_t team_random(size_t bound) {
  seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (size_t)(seed >> 24) % bound;
}

/* ThreadSanitizer keeps for itself the range that ta_arena_choose_base picks from. The low end of a
 * large gap among the ordinary mappings will do, since the kernel fills a gap from the top. */
static uintptr_t choose_base(void) {
  const size_t gap_bytes = (size_t)4 << 30;
  void *const gap = mmap(NULL, gap_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(gap != MAP_FAILED && munmap(gap, gap_bytes) == 0);
  return ((uintptr_t)gap + TA_HUGE_PAGE_BYTES) & -(uintptr_t)TA_HUGE_PAGE_BYTES;
}

void team_init_world(struct ta_world *world, enum ta_colour dead) {
  ta_world_init(world, (struct ta_world_settings){.base = choose_base(),
                                                  .gives_back = true,
                                                  .source = {calloc, free},
                                                  .node_source = ta_nodes_source,
                                                  .dead = dead,
                                                  .guest_source = {malloc, free, ta_malloc_trim}});
}

void team_fail(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
  abort();
}
