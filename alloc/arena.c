#include "alloc/arena.h"

#include "alloc/bounds.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
  /* A huge page becomes resident all at once, which only a heap of some size can afford. */
  HUGE_PAGES_FROM_BYTES = 16 << 20,
  /* From this size on, mappings end on a huge page's boundary, ready for the first such page. */
  ROUNDED_FROM_BYTES = HUGE_PAGES_FROM_BYTES / 2,
  UNITS_PER_HUGE_PAGE = TA_HUGE_PAGE_BYTES / TA_UNIT_BYTES,
};

uintptr_t ta_arena_base_within(uintptr_t top, uintptr_t seed) {
  /* Mappings grow down from the top of the address space, and the C heap up from two thirds of it
   * or from near zero. A third of the way is far from all three. */
  const uintptr_t span = (uintptr_t)1 << 32;
  /* How many low bits of an address are fixed depends on the size of a page, so all are mixed. */
  const uintptr_t scatter = (seed * UINT64_C(0x9e3779b97f4a7c15) >> 32) % (top / 16 / span + 1);
  /* Some stubs leave pairs of small C ints in scanned fields, and those must not look like heap
   * addresses. Starting halfway through 4 GiB sees to that, and keeps the index low. */
  return (top / 3 & -span) + scatter * span + span / 2;
}

uintptr_t ta_arena_choose_base(void) {
  /* The kernel puts the auxiliary vector on the stack, near the top. The stack's place is random
   * even where the executable's is not; its low bits are dropped because they follow the size of
   * the environment. This code's place sets us apart from a second runtime in the process. */
  const uintptr_t stack = getauxval(AT_RANDOM);
  return ta_arena_base_within(stack, (stack >> 20) + (uintptr_t)&ta_arena_choose_base);
}

void ta_arena_init(struct ta_arena *arena, uintptr_t base, bool huge_pages) {
  arena->base = base;
  /* A huge page spans what one page of the kernel's table does: 512 MiB with pages of 64 KiB. */
  const size_t page_bytes = getauxval(AT_PAGESZ);
  arena->huge_pages = huge_pages && page_bytes / sizeof(void *) * page_bytes == TA_HUGE_PAGE_BYTES;
}

/* The first unit of the lowest gap of `units` from unit `from` up, or TA_ARENA_UNITS. */
static size_t find_gap(const struct ta_arena *arena, size_t from, size_t units) {
  const uint8_t *const end = arena->mapped + TA_ARENA_UNITS;
  const uint8_t *gap = from < TA_ARENA_UNITS ? arena->mapped + from : end;
  while ((gap = memchr(gap, 0, (size_t)(end - gap))) != NULL && units <= (size_t)(end - gap)) {
    const uint8_t *taken = memchr(gap, 1, units);
    if (taken == NULL)
      return (size_t)(gap - arena->mapped);
    gap = taken;
  }
  return TA_ARENA_UNITS;
}

enum outcome { MAPPED, REFUSED, OCCUPIED };

static enum outcome map_exactly(struct ta_mapping wanted) {
  /* The address is only a hint, so nothing that is there already can be replaced. */
  void *const start =
      mmap(wanted.start, wanted.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == wanted.start)
    return MAPPED;
  if (start == MAP_FAILED)
    return REFUSED;
  munmap(start, wanted.bytes);
  return OCCUPIED;
}

static enum outcome map_gap(struct ta_arena *arena, size_t first, size_t units, bool huge,
                            struct ta_mapping *mapping) {
  /* A huge page is possible only if all of it is mapped when it is first touched. */
  size_t end = first + units;
  while (huge && end % UNITS_PER_HUGE_PAGE != 0 && arena->mapped[end] == 0)
    end++;
  struct ta_mapping wanted = {(void *)(arena->base + first * TA_UNIT_BYTES),
                              (end - first) * TA_UNIT_BYTES};
  enum outcome outcome = map_exactly(wanted);
  if (outcome != MAPPED && end - first > units) {
    wanted.bytes = units * TA_UNIT_BYTES;
    outcome = map_exactly(wanted);
  }
  if (outcome == MAPPED) {
    memset(arena->mapped + first, 1, wanted.bytes / TA_UNIT_BYTES);
    arena->mapped_bytes += wanted.bytes;
    *mapping = wanted;
  }
  return outcome;
}

static void choose_pages(struct ta_arena *arena, struct ta_mapping mapping, enum ta_use use) {
  if (use == TA_DENSE)
    arena->dense_bytes += mapping.bytes;
  const bool may_be_huge =
      arena->huge_pages && use == TA_DENSE && arena->dense_bytes >= HUGE_PAGES_FROM_BYTES;
  const bool huge = may_be_huge && ta_paging_prefers_huge(&arena->paging);
  madvise(mapping.start, mapping.bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (may_be_huge)
    ta_paging_learn(&arena->paging, mapping.start, mapping.bytes);
  /* If the first huge page was too slow, the others of a large mapping would be too. */
  if (huge && !ta_paging_prefers_huge(&arena->paging) && mapping.bytes > TA_HUGE_PAGE_BYTES)
    ta_arena_use_small_pages((struct ta_mapping){(char *)mapping.start + TA_HUGE_PAGE_BYTES,
                                                 mapping.bytes - TA_HUGE_PAGE_BYTES});
}

struct ta_mapping ta_arena_map(struct ta_arena *arena, size_t bytes, enum ta_use use) {
  struct ta_mapping mapping = {0};
  if (bytes > (size_t)1 << TA_ARENA_LOG)
    return mapping;
  const size_t units = (bytes + TA_UNIT_BYTES - 1) / TA_UNIT_BYTES;
  const bool huge = arena->huge_pages && arena->mapped_bytes + bytes >= ROUNDED_FROM_BYTES;
  const int saved_errno = errno;
  /* A stranger's size is unknown, so each step over it is twice the last. Nothing is remembered:
   * growth is rare, and the stranger may leave. */
  size_t first = find_gap(arena, 0, units);
  for (size_t step = units;
       first != TA_ARENA_UNITS && map_gap(arena, first, units, huge, &mapping) == OCCUPIED;
       step *= 2)
    first = find_gap(arena, first + step, units);
  if (mapping.start != NULL)
    choose_pages(arena, mapping, use);
  errno = saved_errno;
  return mapping;
}

static bool advise(struct ta_mapping mapping, int advice) {
  const int saved_errno = errno;
  const bool done = madvise(mapping.start, mapping.bytes, advice) == 0;
  errno = saved_errno;
  return done;
}

void ta_arena_use_small_pages(struct ta_mapping mapping) {
  advise(mapping, MADV_NOHUGEPAGE);
}

bool ta_arena_purge(struct ta_mapping mapping) {
  return advise(mapping, MADV_DONTNEED);
}

void *ta_arena_map_outside(size_t bytes) {
  const int saved_errno = errno;
  void *const start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  errno = saved_errno;
  return start == MAP_FAILED ? NULL : start;
}

void ta_arena_unmap_outside(void *start, size_t bytes) {
  const int saved_errno = errno;
  if (start != NULL)
    munmap(start, bytes);
  errno = saved_errno;
}

bool ta_arena_has_headroom(size_t bytes) {
  void *const probe = ta_arena_map_outside(bytes);
  ta_arena_unmap_outside(probe, bytes);
  return probe != NULL;
}

void ta_arena_unmap(struct ta_arena *arena, struct ta_mapping mapping) {
  const size_t first = ((uintptr_t)mapping.start - arena->base) / TA_UNIT_BYTES;
  memset(arena->mapped + first, 0, mapping.bytes / TA_UNIT_BYTES);
  arena->mapped_bytes -= mapping.bytes;
  arena->dense_bytes = ta_smaller(arena->dense_bytes, arena->mapped_bytes);
  /* Splitting a mapping fails at the kernel's limit on their number. The memory can still go back,
   * and the addresses are then like a stranger's. */
  const int saved_errno = errno;
  if (munmap(mapping.start, mapping.bytes) != 0)
    ta_arena_purge(mapping);
  errno = saved_errno;
}
