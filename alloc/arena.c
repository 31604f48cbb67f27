#include "alloc/arena.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* A huge page becomes resident all at once, which only a heap of some size can afford. */
enum { HUGE_PAGES_FROM_BYTES = 8 << 20, UNITS_PER_HUGE_PAGE = TA_HUGE_PAGE_BYTES / TA_UNIT_BYTES };

uintptr_t ta_arena_choose_base(void) {
  /* Mappings grow down from the top of the address space, where the kernel has put the auxiliary
   * vector, and the C heap up from two thirds of it or from near zero. A third of the way is far
   * from all three. This code's place is random, which makes ours so, and unlike that of a second
   * runtime in the process. */
  const uintptr_t top = getauxval(AT_RANDOM);
  const uintptr_t span = (uintptr_t)1 << 32;
  const uintptr_t scatter = ((uintptr_t)&ta_arena_choose_base >> 12) % (top / 16 / span + 1);
  /* Some stubs leave pairs of small C ints in scanned fields, and those must not look like heap
   * addresses. Starting halfway through 4 GiB sees to that, and keeps the index low. */
  return (top / 3 & -span) + scatter * span + span / 2;
}

void ta_arena_init(struct ta_arena *arena, uintptr_t base, bool huge_pages) {
  arena->base = base;
  arena->huge_pages = huge_pages;
}

/* The first unit of the lowest gap of `units`, or TA_ARENA_UNITS. */
static size_t find_gap(const struct ta_arena *arena, size_t units) {
  const uint8_t *const end = arena->mapped + TA_ARENA_UNITS;
  const uint8_t *gap = arena->mapped;
  while ((gap = memchr(gap, 0, (size_t)(end - gap))) != NULL && units <= (size_t)(end - gap)) {
    const uint8_t *taken = memchr(gap, 1, units);
    if (taken == NULL)
      return (size_t)(gap - arena->mapped);
    gap = taken;
  }
  return TA_ARENA_UNITS;
}

static struct ta_mapping map_units(struct ta_arena *arena, size_t first, size_t units) {
  /* The address is only a hint, so nothing that is there already can be replaced. */
  void *const wanted = (void *)(arena->base + first * TA_UNIT_BYTES);
  const size_t bytes = units * TA_UNIT_BYTES;
  void *const start =
      mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != wanted) {
    if (start != MAP_FAILED)
      munmap(start, bytes);
    return (struct ta_mapping){0};
  }
  memset(arena->mapped + first, 1, units);
  arena->mapped_bytes += bytes;
  return (struct ta_mapping){start, bytes};
}

struct ta_mapping ta_arena_map(struct ta_arena *arena, size_t bytes) {
  if (bytes > (size_t)1 << TA_ARENA_LOG)
    return (struct ta_mapping){0};
  const size_t units = (bytes + TA_UNIT_BYTES - 1) / TA_UNIT_BYTES;
  const size_t first = find_gap(arena, units);
  if (first == TA_ARENA_UNITS)
    return (struct ta_mapping){0};

  const bool huge = arena->huge_pages && arena->mapped_bytes + bytes >= HUGE_PAGES_FROM_BYTES;
  /* A huge page is possible only if all of it is mapped when it is first touched. */
  size_t end = first + units;
  while (huge && end % UNITS_PER_HUGE_PAGE != 0 && arena->mapped[end] == 0)
    end++;
  struct ta_mapping mapping = map_units(arena, first, end - first);
  if (mapping.start == NULL && end - first > units)
    mapping = map_units(arena, first, units);
  if (mapping.start != NULL)
    madvise(mapping.start, mapping.bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return mapping;
}

void ta_arena_use_small_pages(struct ta_mapping mapping) {
  madvise(mapping.start, mapping.bytes, MADV_NOHUGEPAGE);
}

void ta_arena_unmap(struct ta_arena *arena, struct ta_mapping mapping) {
  const size_t first = ((uintptr_t)mapping.start - arena->base) / TA_UNIT_BYTES;
  memset(arena->mapped + first, 0, mapping.bytes / TA_UNIT_BYTES);
  arena->mapped_bytes -= mapping.bytes;
  munmap(mapping.start, mapping.bytes);
}
