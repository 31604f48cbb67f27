/* The depot's policy. fuzz/domains checks that it loses no slab, whatever it decides. */
#include "tests/unit/unit.h"

#include "alloc/domains/depot.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  UNIT = TA_UNIT_SLABS,
  HUGE_PAGE = TA_HUGE_PAGE_SLABS,
  SLACK = HUGE_PAGE, /* the warm slabs that an empty heap keeps */
  BURST = 25 * UNIT,
  HUGE_BLOCK = (32 << 20) / TA_SLAB_BYTES,
  NEVER = 1000, /* cycles */
};

static struct ta_depot depot;
static uintptr_t base;

static void start(bool huge_pages, bool gives_back) {
  kernel_reset();
  if (base != 0)
    munmap((void *)base, depot.end_slab * TA_SLAB_BYTES);
  base = ta_arena_choose_base();
  memset(&depot, 0, sizeof depot);
  ta_depot_init(&depot, base, huge_pages, gives_back);
}

static ta_word *slab(size_t number) {
  return (ta_word *)(base + number * TA_SLAB_BYTES);
}

static struct ta_slabs ask(size_t least, size_t wanted, enum ta_source source) {
  return ta_depot_take(&depot, (struct ta_request){least, wanted, source, TA_DENSE, false});
}

/* Returns the number of the first. */
static size_t take(size_t count) {
  const struct ta_slabs slabs = ask(count, count, TA_FROM_SYSTEM);
  assert_int_equal(slabs.count, count);
  return ta_depot_slab_of(&depot, (uintptr_t)slabs.start);
}

static void bring_back(size_t first, size_t count) {
  ta_depot_bring_back(&depot, (struct ta_slabs){slab(first), count});
}

static size_t warm_slabs(void) {
  return ta_depot_figures(&depot).warm_slabs;
}

static bool is_mapped(size_t number) {
  return msync(slab(number), 1, MS_ASYNC) == 0;
}

/* Runs cycles in which nothing is taken, until some slab goes back. Returns how many. */
static size_t wait_for_giving_back(void) {
  const size_t before = warm_slabs();
  size_t cycles = 0;
  for (; cycles < NEVER && warm_slabs() == before; cycles++) {
    ta_depot_end_cycle(&depot);
    ta_depot_give_back(&depot, SIZE_MAX);
  }
  return cycles;
}

static size_t burst_and_wait(void) {
  bring_back(take(BURST), BURST);
  return wait_for_giving_back();
}

TEST(the_lowest_run_that_is_long_enough_is_lent) {
  start(false, true);
  assert_int_equal(take(BURST), 0);
  bring_back(100, 5);
  bring_back(70, 3);
  bring_back(10, 1);
  assert_int_equal(take(2), 70);
  assert_int_equal(take(2), 100);
  assert_int_equal(take(1), 10);
  assert_int_equal(take(1), 72);
}

TEST(a_short_run_is_lent_before_more_is_mapped) {
  start(false, true);
  take(UNIT);
  bring_back(2, 3);
  const struct ta_slabs slabs = ask(2, 6, TA_FROM_SYSTEM);
  assert_ptr_equal(slabs.start, slab(2));
  assert_int_equal(slabs.count, 3);
  assert_false(is_mapped(UNIT));
}

TEST(warm_slabs_are_lent_before_lower_cold_ones) {
  start(false, true);
  take(UNIT);
  bring_back(1, 1);
  ta_depot_give_back_all(&depot);
  bring_back(5, 1);
  assert_int_equal(take(1), 5);
  assert_null(ask(1, 1, TA_FROM_WARM).start);
  assert_int_equal(take(1), 1);
}

TEST(idle_slabs_go_back_after_a_whole_quiet_wait_highest_first) {
  start(false, true);
  assert_int_equal(burst_and_wait(), 2 * TA_LEAST_PATIENCE);
  assert_int_equal(warm_slabs(), SLACK);
  assert_true(is_mapped(SLACK - 1));
  assert_false(is_mapped(SLACK));
  assert_int_equal(ta_depot_figures(&depot).given_back_bytes, (BURST - SLACK) * TA_SLAB_BYTES);
  assert_int_equal(wait_for_giving_back(), NEVER);
}

TEST(what_is_due_goes_back_in_portions) {
  start(false, true);
  bring_back(take(BURST), BURST);
  for (int cycle = 0; cycle < 2 * TA_LEAST_PATIENCE; cycle++)
    ta_depot_end_cycle(&depot);
  ta_depot_give_back(&depot, UNIT);
  assert_int_equal(warm_slabs(), BURST - UNIT);
  assert_false(is_mapped(BURST - UNIT));
}

TEST(slabs_that_every_wait_needs_stay) {
  start(false, true);
  for (int wait = 0; wait < 10; wait++) {
    bring_back(take(BURST), BURST);
    for (int cycle = 0; cycle < TA_LEAST_PATIENCE; cycle++) {
      ta_depot_end_cycle(&depot);
      ta_depot_give_back(&depot, SIZE_MAX);
    }
  }
  assert_int_equal(ta_depot_figures(&depot).given_back_bytes, 0);
}

TEST(the_wait_grows_to_a_limit_while_giving_back_is_regretted) {
  start(false, true);
  const size_t waits[] = {1, 4, 16, 64, 64};
  for (size_t i = 0; i < COUNT(waits); i++)
    assert_int_equal(burst_and_wait(), 2 * waits[i] * TA_LEAST_PATIENCE);
}

TEST(the_wait_shrinks_again_if_what_went_back_is_not_missed) {
  start(false, true);
  burst_and_wait();
  assert_true(burst_and_wait() > (size_t)2 * TA_LEAST_PATIENCE);
  assert_int_equal(wait_for_giving_back(), NEVER);
  assert_in_range(burst_and_wait(), TA_LEAST_PATIENCE + 1, 2 * TA_LEAST_PATIENCE);
}

TEST(the_wait_covers_the_time_in_which_memory_came_back_bit_by_bit) {
  start(false, true);
  burst_and_wait();
  take(SLACK);
  for (size_t cycle = SLACK; cycle < BURST; cycle++) {
    take(1);
    ta_depot_end_cycle(&depot);
  }
  bring_back(0, BURST);
  assert_in_range(wait_for_giving_back(), BURST / 2, NEVER - 1);
}

TEST(only_as_much_as_was_missed_waits_longer) {
  start(false, true);
  burst_and_wait();
  for (size_t i = 0; i < 2; i++)
    take(BURST);
  bring_back(0, BURST);
  bring_back(BURST, BURST);
  assert_in_range(wait_for_giving_back(), 1, 2 * TA_LEAST_PATIENCE);
  assert_in_range(warm_slabs(), BURST, BURST + BURST / 4);
  assert_in_range(wait_for_giving_back(), 2 * TA_LEAST_PATIENCE, NEVER - 1);
  assert_int_equal(warm_slabs(), SLACK);
}

TEST(a_huge_block_goes_back_at_once_until_that_is_regretted) {
  start(false, true);
  bring_back(take(HUGE_BLOCK), HUGE_BLOCK);
  assert_false(is_mapped(0));
  take(HUGE_BLOCK);
  ta_depot_end_cycle(&depot);
  bring_back(0, HUGE_BLOCK);
  assert_int_equal(warm_slabs(), HUGE_BLOCK);
}

TEST(warm_slabs_make_way_for_an_annex_but_for_an_eighth_of_the_heap) {
  start(false, true);
  take((size_t)8 * UNIT);
  bring_back(take(BURST), BURST);
  ta_depot_make_way(&depot, UNIT);
  assert_int_equal(warm_slabs(), BURST - UNIT);
  ta_depot_make_way(&depot, BURST);
  assert_int_equal(warm_slabs(), UNIT);
}

TEST(an_annex_counts_towards_the_peak) {
  start(false, true);
  take(UNIT);
  ta_depot_resize_annex(&depot, 0, BURST);
  ta_depot_resize_annex(&depot, BURST, 1);
  assert_int_equal(ta_depot_figures(&depot).annexed_slabs, 1);
  assert_int_equal(ta_depot_figures(&depot).peak_slabs, BURST + UNIT);
}

/* Leaves half of a burst warm, in runs of one unit, and then takes a longer run. */
static void outgrow_short_runs(void) {
  take(BURST);
  for (size_t first = UNIT; first < BURST; first += (size_t)2 * UNIT)
    bring_back(first, UNIT);
  assert_int_equal(take(BURST / 2), BURST);
}

TEST(short_warm_runs_go_back_when_a_long_one_raises_the_peak) {
  start(false, true);
  outgrow_short_runs();
  const struct ta_depot_figures figures = ta_depot_figures(&depot);
  assert_in_range(figures.warm_slabs, 1, SLACK + figures.peak_slabs / 8);
}

/* Returns how many slabs go back when the same heap outgrows its short runs once more. */
static size_t outgrow_again(void) {
  const size_t before_bytes = ta_depot_figures(&depot).given_back_bytes;
  outgrow_short_runs();
  const size_t slabs = (ta_depot_figures(&depot).given_back_bytes - before_bytes) / TA_SLAB_BYTES;
  for (size_t first = 0; first < BURST; first += (size_t)2 * UNIT)
    bring_back(first, UNIT);
  bring_back(BURST, BURST / 2);
  ta_depot_give_back_all(&depot);
  return slabs;
}

TEST(short_runs_stop_going_back_if_the_heap_does_not_grow_for_it) {
  start(false, true);
  assert_true(outgrow_again() > 0);
  size_t rounds = 1;
  while (rounds < NEVER && outgrow_again() > 0)
    rounds++;
  assert_in_range(rounds, 10, NEVER - 1);
  bring_back(take((size_t)2 * BURST), (size_t)2 * BURST);
  assert_int_equal(depot.retention.limited_slabs, 0);
}

/* Something else takes `bytes` more, and a millisecond passes. Returns the slabs that go back. */
static size_t yield_after_rise(size_t bytes) {
  const size_t before = warm_slabs();
  kernel.peak_bytes += bytes;
  kernel.tick_ns = 1000000;
  ta_depot_yield(&depot);
  return before - warm_slabs();
}

TEST(warm_slabs_yield_to_what_else_raises_the_peak) {
  enum {
    PART = TA_PEAK_YIELD_FACTOR * (TA_PEAK_LEAST_RISE_BYTES / TA_SLAB_BYTES),
    PORTION = TA_PEAK_PORTION_BYTES / TA_SLAB_BYTES,
  };
  start(false, true);
  take(PART + BURST);
  for (size_t first = 0; first < PART + BURST; first += UNIT)
    bring_back(first, UNIT);
  assert_int_equal(yield_after_rise(100 << 20), 0); /* that rise came before the watch */
  assert_int_equal(yield_after_rise(TA_PEAK_LEAST_RISE_BYTES / 2), 0);
  assert_int_equal(yield_after_rise(TA_PEAK_LEAST_RISE_BYTES / 2), PORTION);
  for (size_t gone = PORTION; gone < PART; gone += PORTION)
    assert_int_equal(yield_after_rise(0), PORTION);
  assert_int_equal(yield_after_rise(0), 0);
  assert_int_equal(yield_after_rise(100 << 20), BURST - SLACK);
}

TEST(a_rise_is_not_blamed_on_others_if_the_heap_has_grown) {
  start(false, true);
  take(BURST);
  for (size_t first = 0; first < BURST; first += (size_t)5 * UNIT)
    bring_back(first, (size_t)4 * UNIT);
  yield_after_rise(100 << 20);
  take(UNIT);
  assert_int_equal(take((size_t)5 * UNIT), BURST);
  assert_int_equal(yield_after_rise(100 << 20), 0);
  assert_true(yield_after_rise(100 << 20) > 0);
}

TEST(the_peak_is_read_only_with_slabs_to_spare_and_not_too_often) {
  start(false, true);
  take(BURST);
  bring_back(0, SLACK);
  yield_after_rise(100 << 20);
  assert_int_equal(kernel.usage_readings, 0);
  bring_back(SLACK, BURST - SLACK);
  yield_after_rise(0);
  kernel.tick_ns = 1000;
  for (int i = 0; i < 1000; i++)
    ta_depot_yield(&depot);
  assert_int_equal(kernel.usage_readings, 2);
}

TEST(a_giant_gets_no_huge_page_for_its_last_few_slabs) {
  start(true, true);
  if (!depot.arenas[0].huge_pages)
    skip();
  take((size_t)9 * HUGE_PAGE);
  assert_int_equal(kernel.last_advice, MADV_HUGEPAGE);
  take(HUGE_PAGE + 1);
  assert_int_equal(kernel.last_advice, MADV_NOHUGEPAGE);
}

TEST(without_release_only_a_compaction_gives_back) {
  start(false, false);
  outgrow_short_runs();
  bring_back(take(HUGE_BLOCK), HUGE_BLOCK);
  assert_int_equal(wait_for_giving_back(), NEVER);
  yield_after_rise(100 << 20);
  yield_after_rise(100 << 20);
  assert_int_equal(ta_depot_figures(&depot).given_back_bytes, 0);
  ta_depot_give_back_all(&depot);
  assert_int_equal(warm_slabs(), 0);
  assert_false(is_mapped(UNIT));
}

/* Returns the slabs that stay warm. */
static size_t use_and_compact(size_t slabs, bool is_for_large) {
  ta_depot_bring_back(&depot,
                      ta_depot_take(&depot, (struct ta_request){slabs, slabs, TA_FROM_SYSTEM,
                                                                TA_SPARSE, is_for_large}));
  ta_depot_compact(&depot);
  return warm_slabs();
}

TEST(compactions_spare_some_memory_while_large_blocks_keep_needing_it) {
  start(false, false);
  for (int round = 0; round < 6; round++)
    assert_int_equal(use_and_compact(BURST, false), 0);
  for (int round = 0; round < 2; round++)
    assert_int_equal(use_and_compact(BURST, true), 0);
  assert_int_equal(use_and_compact(BURST, true), BURST);
  assert_in_range(use_and_compact(UNIT, true), BURST * 3 / 4, BURST);
  assert_int_equal(use_and_compact((size_t)3 * HUGE_BLOCK, true), 2 * HUGE_BLOCK);
  ta_depot_compact(&depot);
  assert_int_equal(warm_slabs(), 0);
}

TEST(a_few_large_blocks_do_not_make_compactions_spare_the_memory_of_small_ones) {
  start(false, false);
  for (int round = 0; round < 6; round++) {
    bring_back(take(BURST), BURST);
    assert_int_equal(use_and_compact(BURST / 4, true), 0);
  }
}

TEST(free_slabs_beside_lent_ones_are_purged) {
  start(true, true);
  take(BURST);
  *slab(1) = *slab(2) = *slab(3) = 1;
  bring_back(2, 1);
  ta_depot_give_back_all(&depot);
  assert_int_equal(kernel.last_advice, MADV_DONTNEED);
  assert_true(is_mapped(2) && *slab(1) == 1 && *slab(3) == 1);
  assert_int_equal(ta_depot_figures(&depot).given_back_bytes, TA_SLAB_BYTES);

  bring_back(3, 1);
  kernel.refuses_advice = true;
  ta_depot_give_back_all(&depot);
  assert_int_equal(ta_depot_figures(&depot).given_back_bytes, TA_SLAB_BYTES);
}

TEST(a_request_gets_its_least_if_the_system_refuses_more) {
  start(false, true);
  kernel.largest_bytes = TA_HEADROOM_BYTES;
  assert_int_equal(ask(2, BURST, TA_FROM_SYSTEM).count, UNIT);
  assert_null(ask(TA_HEADROOM_BYTES / TA_SLAB_BYTES + 1, BURST, TA_FROM_THE_LAST).start);
  assert_null(ask(TA_DEPOT_SLABS, TA_DEPOT_SLABS, TA_FROM_THE_LAST).start);
  assert_int_equal(ta_depot_figures(&depot).lent_slabs, UNIT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_lowest_run_that_is_long_enough_is_lent),
      cmocka_unit_test(a_short_run_is_lent_before_more_is_mapped),
      cmocka_unit_test(warm_slabs_are_lent_before_lower_cold_ones),
      cmocka_unit_test(idle_slabs_go_back_after_a_whole_quiet_wait_highest_first),
      cmocka_unit_test(what_is_due_goes_back_in_portions),
      cmocka_unit_test(slabs_that_every_wait_needs_stay),
      cmocka_unit_test(the_wait_grows_to_a_limit_while_giving_back_is_regretted),
      cmocka_unit_test(the_wait_shrinks_again_if_what_went_back_is_not_missed),
      cmocka_unit_test(a_huge_block_goes_back_at_once_until_that_is_regretted),
      cmocka_unit_test(warm_slabs_make_way_for_an_annex_but_for_an_eighth_of_the_heap),
      cmocka_unit_test(an_annex_counts_towards_the_peak),
      cmocka_unit_test(short_warm_runs_go_back_when_a_long_one_raises_the_peak),
      cmocka_unit_test(short_runs_stop_going_back_if_the_heap_does_not_grow_for_it),
      cmocka_unit_test(warm_slabs_yield_to_what_else_raises_the_peak),
      cmocka_unit_test(a_rise_is_not_blamed_on_others_if_the_heap_has_grown),
      cmocka_unit_test(the_peak_is_read_only_with_slabs_to_spare_and_not_too_often),
      cmocka_unit_test(a_giant_gets_no_huge_page_for_its_last_few_slabs),
      cmocka_unit_test(without_release_only_a_compaction_gives_back),
      cmocka_unit_test(free_slabs_beside_lent_ones_are_purged),
      cmocka_unit_test(a_request_gets_its_least_if_the_system_refuses_more),
      cmocka_unit_test(the_wait_covers_the_time_in_which_memory_came_back_bit_by_bit),
      cmocka_unit_test(compactions_spare_some_memory_while_large_blocks_keep_needing_it),
      cmocka_unit_test(only_as_much_as_was_missed_waits_longer),
      cmocka_unit_test(a_few_large_blocks_do_not_make_compactions_spare_the_memory_of_small_ones),
  };
  return cmocka_run_group_tests_name("depot", tests, NULL, NULL);
}
