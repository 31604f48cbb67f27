#include "tests/unit/rig.h"

#include "alloc/arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNIT ((size_t)TA_UNIT_BYTES)

static struct ta_arena arena;

static void start(bool huge_pages) {
  memset(&arena, 0, sizeof arena);
  ta_arena_init(&arena, ta_arena_choose_base(), huge_pages);
}

static bool is_mapped(void *address) {
  return msync(address, 1, MS_ASYNC) == 0;
}

static struct ta_mapping map(size_t bytes) {
  const struct ta_mapping mapping = ta_arena_map(&arena, bytes, TA_DENSE);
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

static char *place_stranger(size_t offset_bytes, size_t bytes) {
  void *const wanted = (void *)(arena.base + offset_bytes);
  char *const stranger = mmap(wanted, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_ptr_equal(stranger, wanted);
  *stranger = 's';
  return stranger;
}

TEST(growth_steps_over_a_stranger_and_returns_when_it_has_gone) {
  const size_t sizes_bytes[] = {1, 3 * UNIT, 2000 * UNIT};
  for (size_t i = 0; i < 2 * COUNT(sizes_bytes); i++) {
    start(i % 2 != 0);
    const size_t stranger_bytes = sizes_bytes[i / 2];
    char *const stranger = place_stranger(UNIT, stranger_bytes);
    const struct ta_mapping mappings[] = {map(2 * UNIT), map(20 * UNIT), map(UNIT), map(UNIT)};
    assert_int_equal((uintptr_t)mappings[2].start, arena.base);
    assert_false(ta_arena_owns(&arena, stranger));
    assert_false(ta_arena_owns(&arena, stranger + stranger_bytes - 1));
    assert_int_equal(*stranger, 's');
    munmap(stranger, stranger_bytes);
    for (size_t j = 0; j < COUNT(mappings); j++)
      unmap(mappings[j]);
    const struct ta_mapping lowest = map(2 * UNIT);
    assert_int_equal((uintptr_t)lowest.start, arena.base);
    unmap(lowest);
  }
}

TEST(a_range_that_strangers_fill_refuses_after_a_few_tries) {
  start(false);
  kernel.ignores_hints = true;
  assert_null(ta_arena_map(&arena, UNIT, TA_DENSE).start);
  assert_int_equal(arena.mapped_bytes, 0);
  assert_in_range(kernel.mappings, 2, TA_ARENA_LOG - TA_UNIT_LOG + 1);
}

TEST(what_cannot_be_unmapped_is_emptied_and_stepped_over) {
  start(false);
  const struct ta_mapping stuck = map(UNIT);
  *(char *)stuck.start = 1;
  kernel.refuses_unmapping = true;
  ta_arena_unmap(&arena, stuck);
  kernel.refuses_unmapping = false;
  assert_int_equal(*(char *)stuck.start, 0);
  const struct ta_mapping next = map(UNIT);
  assert_false(ta_arena_owns(&arena, stuck.start));
  unmap(next);
  munmap(stuck.start, stuck.bytes);
}

TEST(the_range_is_clear_and_scattered_in_every_address_space) {
  const unsigned address_bits[] = {39, 42, 47, 48, 52};
  for (size_t i = 0; i < COUNT(address_bits); i++) {
    const uintptr_t size = (uintptr_t)1 << address_bits[i];
    const uintptr_t top = size - rig_random(1 << 30) - 1;
    unsigned places = 0;
    /* Code lies at a multiple of the largest page. */
    for (uintptr_t code = size / 3 * 2, end = code + (64 << 16); code < end; code += 1 << 16) {
      const uintptr_t base = ta_arena_base_within(top, code);
      assert_int_equal(base % TA_HUGE_PAGE_BYTES, 0);
      assert_in_range(base, size / 4, size / 3 * 2 - ((uintptr_t)1 << TA_ARENA_LOG));
      places |= 1U << (base >> 32) % 8;
    }
    assert_int_equal(places, 0xff);
  }
}

TEST(no_pair_of_small_ints_is_an_address_in_a_small_heap) {
  assert_true((uint32_t)ta_arena_choose_base() > INT32_MAX);
}

TEST(errno_survives_every_refusal) {
  start(true);
  errno = EDOM;
  kernel.refuses_advice = true;
  const struct ta_mapping mapping = map(UNIT);
  ta_arena_use_small_pages(mapping);
  assert_false(ta_arena_purge(mapping));
  assert_true(ta_arena_has_headroom(UNIT));
  kernel.largest_bytes = 0;
  assert_null(ta_arena_map(&arena, UNIT, TA_DENSE).start);
  assert_false(ta_arena_has_headroom(UNIT));
  kernel.refuses_unmapping = true;
  ta_arena_unmap(&arena, mapping);
  assert_int_equal(errno, EDOM);
  kernel_reset();
  munmap(mapping.start, mapping.bytes);
}

TEST(small_pages_can_be_asked_for_after_all) {
  start(true);
  const struct ta_mapping mapping = map((size_t)8 * TA_HUGE_PAGE_BYTES);
  ta_arena_use_small_pages(mapping);
  char *const untouched = (char *)mapping.start + TA_HUGE_PAGE_BYTES;
  *untouched = 1;
  unsigned char resident = 1;
  assert_int_equal(mincore(untouched + TA_UNIT_BYTES, 1, &resident), 0);
  assert_int_equal(resident & 1, 0);
  unmap(mapping);
}

TEST(a_refusal_by_the_system_changes_nothing) {
  start(false);
  kernel.largest_bytes = 0;
  assert_null(ta_arena_map(&arena, UNIT, TA_DENSE).start);
  assert_int_equal(arena.mapped_bytes, 0);
  assert_int_equal(kernel.mappings, 1);
  kernel.largest_bytes = SIZE_MAX;
  unmap(map(UNIT));
}

TEST(rounding_to_huge_pages_gives_way_when_memory_is_short) {
  start(true);
  const size_t bytes = (size_t)32 * TA_HUGE_PAGE_BYTES + UNIT;
  kernel.largest_bytes = bytes + UNIT;
  const struct ta_mapping mapping = map(bytes);
  assert_int_equal(mapping.bytes, bytes);
  unmap(mapping);
}

TEST(a_full_range_refuses) {
  start(false);
  assert_null(ta_arena_map(&arena, SIZE_MAX, TA_DENSE).start);
  memset(arena.mapped, 1, sizeof arena.mapped);
  assert_null(ta_arena_map(&arena, UNIT, TA_DENSE).start);
  const size_t ends[] = {0, TA_ARENA_UNITS - 1};
  for (size_t i = 0; i < COUNT(ends); i++) {
    arena.mapped[ends[i]] = 0;
    assert_null(ta_arena_map(&arena, 2 * UNIT, TA_DENSE).start);
    unmap(map(UNIT));
    arena.mapped[ends[i]] = 1;
  }
}

TEST(only_a_large_heap_is_rounded_to_huge_pages_and_only_to_those_of_2_mib) {
  start(true);
  const struct ta_mapping small = map(UNIT);
  assert_int_equal(small.bytes, UNIT);
  const struct ta_mapping large = map((size_t)32 * TA_HUGE_PAGE_BYTES);
  const bool huge = getpagesize() == 4096;
  assert_int_equal(arena.mapped_bytes % TA_HUGE_PAGE_BYTES, huge ? 0 : UNIT);
  assert_int_equal(kernel.last_advice, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  unmap(small);
  unmap(large);
}

TEST(memory_that_may_stay_unwritten_does_not_make_a_heap_large) {
  start(true);
  assert_non_null(ta_arena_map(&arena, 64 << 20, TA_SPARSE).start);
  assert_non_null(ta_arena_map(&arena, TA_HUGE_PAGE_BYTES, TA_DENSE).start);
  assert_int_equal(kernel.last_advice, MADV_NOHUGEPAGE);
}

/* Starts an arena that is large enough for huge pages, and ends at the boundary of one. */
static void start_large(void) {
  if (getpagesize() != 4096)
    skip();
  start(true);
  map((size_t)8 * TA_HUGE_PAGE_BYTES);
}

static void unmap_all(void) {
  unmap((struct ta_mapping){(void *)arena.base, arena.mapped_bytes});
}

/* Grows until a mapping gets huge pages, whose fault takes `huge_ns`. Returns the bytes before it.
 */
static size_t grow_until_huge(uint64_t small_page_ns, uint64_t huge_ns) {
  for (size_t bytes = 0;; bytes += TA_HUGE_PAGE_BYTES) {
    kernel.tick_ns = ta_paging_prefers_huge(&arena.paging) ? huge_ns : 16 * small_page_ns;
    assert_int_equal(map(UNIT).bytes, TA_HUGE_PAGE_BYTES);
    if (kernel.last_advice == MADV_HUGEPAGE)
      return bytes;
  }
}

TEST(slow_huge_pages_are_avoided_for_longer_each_time_until_one_is_quick) {
  start_large();
  static const size_t spells_mib[] = {0, 8, 16, 32, 64, 128, 128};
  for (size_t i = 0; i < COUNT(spells_mib); i++)
    assert_int_equal(grow_until_huge(1000, 4000000), spells_mib[i] << 20);
  assert_int_equal(grow_until_huge(1000, 100000), 128 << 20);
  assert_int_equal(grow_until_huge(1000, 4000000), 0);
  assert_int_equal(grow_until_huge(1000, 4000000), 8 << 20);
  unmap_all();
}

TEST(the_rest_of_a_mapping_gets_small_pages_if_its_first_huge_page_is_slow) {
  start_large();
  kernel.tick_ns = 100000;
  map((size_t)4 * TA_HUGE_PAGE_BYTES);
  assert_int_equal(kernel.last_advice, MADV_HUGEPAGE);
  kernel.tick_ns = 4000000;
  map((size_t)4 * TA_HUGE_PAGE_BYTES);
  assert_int_equal(kernel.last_advice, MADV_NOHUGEPAGE);
  unmap_all();
}

TEST(huge_pages_are_not_slow_where_small_ones_are_as_slow) {
  start_large();
  assert_int_equal(grow_until_huge(8000, 4000000), 0);
  assert_int_equal(grow_until_huge(8000, 4000000), 8 << 20);
  assert_int_equal(grow_until_huge(8000, 4000000), 0);
  unmap_all();
}

TEST(sparse_memory_gets_small_pages_and_stays_untouched) {
  start_large();
  const struct ta_mapping mapping = ta_arena_map(&arena, TA_HUGE_PAGE_BYTES, TA_SPARSE);
  assert_int_equal(kernel.last_advice, MADV_NOHUGEPAGE);
  unsigned char resident = 1;
  assert_int_equal(mincore(mapping.start, 1, &resident), 0);
  assert_int_equal(resident & 1, 0);
  unmap_all();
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
      RIG_TEST(growth_steps_over_a_stranger_and_returns_when_it_has_gone),
      RIG_TEST(a_range_that_strangers_fill_refuses_after_a_few_tries),
      RIG_TEST(what_cannot_be_unmapped_is_emptied_and_stepped_over),
      RIG_TEST(the_range_is_clear_and_scattered_in_every_address_space),
      RIG_TEST(no_pair_of_small_ints_is_an_address_in_a_small_heap),
      RIG_TEST(errno_survives_every_refusal),
      RIG_TEST(small_pages_can_be_asked_for_after_all),
      RIG_TEST(a_refusal_by_the_system_changes_nothing),
      RIG_TEST(rounding_to_huge_pages_gives_way_when_memory_is_short),
      RIG_TEST(a_full_range_refuses),
      RIG_TEST(only_a_large_heap_is_rounded_to_huge_pages_and_only_to_those_of_2_mib),
      RIG_TEST(memory_that_may_stay_unwritten_does_not_make_a_heap_large),
      RIG_TEST(slow_huge_pages_are_avoided_for_longer_each_time_until_one_is_quick),
      RIG_TEST(the_rest_of_a_mapping_gets_small_pages_if_its_first_huge_page_is_slow),
      RIG_TEST(huge_pages_are_not_slow_where_small_ones_are_as_slow),
      RIG_TEST(sparse_memory_gets_small_pages_and_stays_untouched),
      RIG_TEST(mappings_never_overlap),
  };
  return cmocka_run_group_tests_name("arena", tests, NULL, NULL);
}
