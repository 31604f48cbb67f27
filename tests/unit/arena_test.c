#include "tests/unit/rig.h"

#include "alloc/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define UNIT ((size_t)TA_UNIT_BYTES)

static struct ta_arena arena;

static void start(bool huge_pages) {
  memset(&arena, 0, sizeof arena);
  ta_arena_init(&arena, ta_arena_choose_base(), huge_pages);
}

static bool is_mapped(void *address) {
  unsigned char resident = 0;
  return mincore(address, 1, &resident) == 0;
}

static struct ta_mapping map(size_t bytes) {
  const struct ta_mapping mapping = ta_arena_map(&arena, bytes);
  char *const first = mapping.start;
  assert_non_null(first);
  assert_true(mapping.bytes >= bytes);
  assert_true(ta_arena_owns(&arena, first) && ta_arena_owns(&arena, first + mapping.bytes - 1));
  assert_true(is_mapped(first) && is_mapped(first + mapping.bytes - UNIT));
  return mapping;
}

static void unmap(struct ta_mapping mapping) {
  ta_arena_unmap(&arena, mapping);
  assert_false(ta_arena_owns(&arena, mapping.start));
  assert_false(is_mapped(mapping.start));
}

TEST(a_mapping_is_whole_units_and_only_it_is_owned) {
  start(false);
  assert_int_equal(arena.base % TA_HUGE_PAGE_BYTES, 0);
  const struct ta_mapping mapping = map(UNIT + 1);
  assert_int_equal(mapping.bytes, 2 * UNIT);
  memset(mapping.start, 1, mapping.bytes);
  assert_false(ta_arena_owns(&arena, (char *)mapping.start - 1));
  assert_false(ta_arena_owns(&arena, (char *)mapping.start + mapping.bytes));
  assert_false(ta_arena_owns(&arena, &arena));
  assert_false(ta_arena_owns(&arena, NULL));
  unmap(mapping);
  assert_int_equal(arena.mapped_bytes, 0);
}

TEST(a_gap_is_used_again_by_what_fits_in_it) {
  start(false);
  struct ta_mapping mappings[] = {map(UNIT), map(UNIT), map(UNIT), {0}};
  void *const gap = mappings[1].start;
  unmap(mappings[1]);
  mappings[3] = map(2 * UNIT);
  assert_false(ta_arena_owns(&arena, gap));
  mappings[1] = map(UNIT);
  assert_ptr_equal(mappings[1].start, gap);
  for (size_t i = 0; i < COUNT(mappings); i++)
    unmap(mappings[i]);
}

TEST(a_stranger_in_the_way_is_neither_replaced_nor_owned) {
  start(false);
  const struct ta_mapping wanted = map(UNIT);
  unmap(wanted);
  char *stranger =
      mmap(wanted.start, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_equal(stranger, wanted.start);
  *stranger = 's';
  assert_null(ta_arena_map(&arena, UNIT).start);
  assert_int_equal(arena.mapped_bytes, 0);
  assert_false(ta_arena_owns(&arena, stranger));
  assert_int_equal(*stranger, 's');
  munmap(stranger, 1);
  unmap(map(UNIT));
}

/* Maps while the process may take only `room_bytes` more addresses. */
static struct ta_mapping map_within(size_t room_bytes, size_t bytes) {
  char pages[32] = "";
  FILE *statm = fopen("/proc/self/statm", "r");
  assert_non_null(statm);
  assert_non_null(fgets(pages, sizeof pages, statm));
  fclose(statm);
  const rlim_t used_bytes = strtoul(pages, NULL, 10) * (rlim_t)getpagesize();
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_AS, &limit), 0);
  const struct rlimit lowered = {used_bytes + room_bytes, limit.rlim_max};
  assert_int_equal(setrlimit(RLIMIT_AS, &lowered), 0);
  const struct ta_mapping mapping = ta_arena_map(&arena, bytes);
  assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
  return mapping;
}

TEST(no_pair_of_small_ints_is_an_address_in_a_small_heap) {
  assert_true((uint32_t)ta_arena_choose_base() > INT32_MAX);
}

TEST(small_pages_can_be_asked_for_after_all) {
  start(true);
  const struct ta_mapping mapping = map((size_t)8 * TA_HUGE_PAGE_BYTES);
  ta_arena_use_small_pages(mapping);
  *(char *)mapping.start = 1;
  unsigned char resident = 1;
  assert_int_equal(mincore((char *)mapping.start + TA_UNIT_BYTES, 1, &resident), 0);
  assert_int_equal(resident & 1, 0);
  unmap(mapping);
}

TEST(a_refusal_by_the_system_changes_nothing) {
  start(false);
  assert_null(map_within(0, UNIT).start);
  assert_int_equal(arena.mapped_bytes, 0);
  unmap(map(UNIT));
}

TEST(rounding_to_huge_pages_gives_way_when_memory_is_short) {
  start(true);
  const size_t bytes = (size_t)32 * TA_HUGE_PAGE_BYTES + UNIT;
  const struct ta_mapping mapping = map_within(bytes + UNIT, bytes);
  assert_int_equal(mapping.bytes, bytes);
  unmap(mapping);
}

TEST(a_full_range_refuses) {
  start(false);
  assert_null(ta_arena_map(&arena, SIZE_MAX).start);
  memset(arena.mapped, 1, sizeof arena.mapped);
  assert_null(ta_arena_map(&arena, UNIT).start);
  const size_t ends[] = {0, TA_ARENA_UNITS - 1};
  for (size_t i = 0; i < COUNT(ends); i++) {
    arena.mapped[ends[i]] = 0;
    assert_null(ta_arena_map(&arena, 2 * UNIT).start);
    unmap(map(UNIT));
    arena.mapped[ends[i]] = 1;
  }
}

TEST(only_a_large_heap_is_rounded_to_huge_pages) {
  start(true);
  const struct ta_mapping small = map(UNIT);
  assert_int_equal(small.bytes, UNIT);
  const struct ta_mapping large = map((size_t)32 * TA_HUGE_PAGE_BYTES);
  assert_int_equal(arena.mapped_bytes % TA_HUGE_PAGE_BYTES, 0);
  unmap(small);
  unmap(large);
}

TEST(mappings_never_overlap) {
  for (unsigned huge_pages = 0; huge_pages < 2; huge_pages++) {
    start(huge_pages);
    struct ta_mapping mappings[24] = {{0}};
    for (size_t step = 0; step < 1000; step++) {
      struct ta_mapping *slot = &mappings[rig_random(COUNT(mappings))];
      if (slot->start != NULL)
        unmap(*slot);
      *slot = rig_random(3) == 0 ? (struct ta_mapping){0} : map(1 + rig_random(5 * UNIT));
      size_t bytes = 0;
      for (const struct ta_mapping *other = mappings; other < mappings + COUNT(mappings); other++) {
        const uintptr_t distance = (uintptr_t)other->start - (uintptr_t)slot->start;
        assert_true(other == slot || (distance >= slot->bytes && -distance >= other->bytes));
        bytes += other->bytes;
      }
      assert_int_equal(arena.mapped_bytes, bytes);
    }
    for (size_t i = 0; i < COUNT(mappings); i++)
      if (mappings[i].start != NULL)
        unmap(mappings[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(a_mapping_is_whole_units_and_only_it_is_owned),
      RIG_TEST(a_gap_is_used_again_by_what_fits_in_it),
      RIG_TEST(a_stranger_in_the_way_is_neither_replaced_nor_owned),
      RIG_TEST(no_pair_of_small_ints_is_an_address_in_a_small_heap),
      RIG_TEST(small_pages_can_be_asked_for_after_all),
      RIG_TEST(a_refusal_by_the_system_changes_nothing),
      RIG_TEST(rounding_to_huge_pages_gives_way_when_memory_is_short),
      RIG_TEST(a_full_range_refuses),
      RIG_TEST(only_a_large_heap_is_rounded_to_huge_pages),
      RIG_TEST(mappings_never_overlap),
  };
  return cmocka_run_group_tests_name("arena", tests, NULL, NULL);
}
