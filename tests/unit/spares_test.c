#include "tests/unit/unit.h"

#include "alloc/spares.h"

#include <string.h>

enum { UNITS = 16 };

static struct ta_arena arena;
static struct ta_spares spares;

static size_t bytes_of(size_t units) {
  return units * TA_UNIT_BYTES;
}

static void *unit_at(size_t unit) {
  return (void *)(arena.base + bytes_of(unit));
}

/* Maps UNITS, and makes a spare of each whose bit is set. */
static void start(unsigned pattern) {
  kernel_reset();
  memset(&arena, 0, sizeof arena);
  memset(&spares, 0, sizeof spares);
  ta_arena_init(&arena, ta_arena_choose_base(), false);
  assert_ptr_equal(ta_arena_map(&arena, bytes_of(UNITS), TA_SPARSE).start, unit_at(0));
  for (size_t unit = UNITS; unit-- > 0;)
    if ((pattern >> unit & 1) != 0)
      ta_spares_put(&spares, &arena, (struct ta_mapping){unit_at(unit), bytes_of(1)});
}

static int finish(void **state) {
  (void)state;
  ta_arena_unmap(&arena, (struct ta_mapping){unit_at(0), bytes_of(UNITS)});
  return 0;
}

static unsigned unmapped(void) {
  unsigned pattern = 0;
  for (size_t unit = 0; unit < UNITS; unit++)
    pattern |= (unsigned)!ta_arena_owns(&arena, unit_at(unit)) << unit;
  return pattern;
}

TEST(the_lowest_adjacent_spares_that_fit_are_taken_once) {
  start(0x0f72);
  const struct ta_mapping mapping = ta_spares_take(&spares, &arena, bytes_of(1) + 1);
  assert_ptr_equal(mapping.start, unit_at(4));
  assert_int_equal(mapping.bytes, bytes_of(2));
  assert_null(ta_spares_take(&spares, &arena, bytes_of(5)).start);
  assert_null(ta_spares_take(&spares, &arena, SIZE_MAX).start);
  assert_ptr_equal(ta_spares_take(&spares, &arena, bytes_of(2)).start, unit_at(8));
  assert_ptr_equal(ta_spares_take(&spares, &arena, 1).start, unit_at(1));
  assert_int_equal(spares.bytes, bytes_of(3));
  assert_int_equal(unmapped(), 0);
}

TEST(the_highest_spares_are_unmapped_and_nothing_between_them) {
  start(0x0c73);
  ta_spares_unmap(&spares, &arena, bytes_of(3) + 1);
  assert_int_equal(unmapped(), 0x0c60);
  assert_null(ta_spares_take(&spares, &arena, bytes_of(3)).start);
  ta_spares_unmap(&spares, &arena, SIZE_MAX);
  assert_int_equal(unmapped(), 0x0c73);
  assert_int_equal(spares.bytes, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(the_lowest_adjacent_spares_that_fit_are_taken_once, finish),
      cmocka_unit_test_teardown(the_highest_spares_are_unmapped_and_nothing_between_them, finish),
  };
  return cmocka_run_group_tests_name("spares", tests, NULL, NULL);
}
