/* Where bulky blocks go, and what an annex does with their memory. Each guest has a mapping of its
 * own here, as if malloc gave everything back. fuzz/domains checks that no guest is lost. */
#include "tests/unit/unit.h"

#include "alloc/domains/evacuate.h"
#include "alloc/pages.h"
#include "tests/unit/one_world.h"

#include <string.h>
#include <sys/mman.h>

enum { WORDS = 8 * TA_SLAB_WORDS - 100, BATCH = 4, ROUNDS = 200 };

__typeof__(madvise) __real_madvise; /* kernel.c takes only whole pages */

static struct {
  size_t allocations, trims;
  size_t resident_frees; /* of guests whose middle was resident */
  bool is_warm;          /* new guests are resident, as if malloc gave nothing back */
  size_t most_words;     /* that the annex can get */
} fake;

static void *allocate_guest(size_t bytes) {
  if (local->annex.words + bytes / sizeof(ta_word) > fake.most_words)
    return NULL;
  fake.allocations++;
  void *const memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(memory, MAP_FAILED);
  __real_madvise(memory, bytes, MADV_NOHUGEPAGE);
  return fake.is_warm ? memset(memory, 1, bytes) : memory;
}

static void free_guest(void *memory) {
  const struct ta_guest *const guest = memory;
  fake.resident_frees += ta_page_is_resident(guest->block + guest->words / 2);
  munmap(memory, sizeof *guest + guest->words * sizeof(ta_word));
}

static void trim(void) {
  fake.trims++;
}

static int open_with_annex(void **state) {
  memset(&fake, 0, sizeof fake);
  fake.most_words = SIZE_MAX;
  open_world(state);
  world.guest_source = (struct ta_guest_source){allocate_guest, free_guest, trim};
  return 0;
}

static ta_word *allocate(size_t words, enum ta_use use) {
  ta_word *const block = ta_local_allocate(local, words, use);
  assert_non_null(block);
  *block = ta_header(words, TA_WHITE, TA_ABSTRACT_TAG);
  return block;
}

static bool is_guest(const ta_word *block) {
  return !ta_depot_has_mapped(&world.depot, block);
}

/* Allocates a few blocks, writes the first `written_words` of each, and kills them. Returns whether
 * the last was a guest. */
static bool use_batch(size_t words, size_t written_words) {
  bool was_guest = false;
  for (size_t i = 0; i < BATCH; i++) {
    ta_word *const block = allocate(words, TA_SPARSE);
    memset(block + 1, 0, (written_words - 1) * sizeof *block);
    was_guest = is_guest(block);
    kill_at(block);
  }
  return was_guest;
}

static bool churn_once(size_t words, size_t written_words) {
  const bool was_guest = use_batch(words, written_words);
  collect();
  return was_guest;
}

/* Returns the rounds that pass until the blocks have changed places, or ROUNDS. */
static size_t churn(size_t words, size_t written_words) {
  const bool were_guests = churn_once(words, written_words);
  size_t rounds = 1;
  while (rounds < ROUNDS && churn_once(words, written_words) == were_guests)
    rounds++;
  return rounds;
}

TEST(only_bulky_blocks_start_as_guests) {
  assert_true(is_guest(allocate(TA_SLAB_WORDS, TA_SPARSE)));
  assert_true(is_guest(allocate(TA_HUGE_BLOCK_WORDS, TA_SPARSE)));
  assert_true(is_guest(allocate(TA_SLAB_WORDS, TA_DENSE)));
  assert_false(is_guest(allocate(TA_HUGE_BLOCK_WORDS, TA_DENSE)));
  assert_false(is_guest(allocate(TA_SLAB_WORDS - 1, TA_SPARSE)));
}

TEST(blocks_go_to_slabs_while_they_are_written_and_malloc_gives_them_back) {
  assert_in_range(churn(WORDS, WORDS), 3, 20);
  assert_int_equal(fake.trims, 1);
  assert_int_equal(churn(WORDS, WORDS), ROUNDS);
}

TEST(blocks_leave_the_slabs_once_they_are_hardly_written) {
  churn(WORDS, WORDS);
  assert_in_range(churn(WORDS, WORDS / 2), 4, 40);
  assert_int_equal(churn(WORDS, WORDS / 2), ROUNDS);
}

TEST(blocks_stay_guests_if_malloc_keeps_their_memory) {
  fake.is_warm = true;
  assert_int_equal(churn(WORDS, WORDS), ROUNDS);
  assert_in_range(local->placement.samples, 1, ROUNDS * BATCH / 32);
}

TEST(growth_alone_sends_no_block_to_slabs) {
  for (size_t i = 0; i < ROUNDS; i++) {
    ta_word *const block = allocate(WORDS, TA_SPARSE);
    assert_true(is_guest(block));
    block[(size_t)WORDS / 4 * 3] = 1;
    collect();
  }
}

TEST(a_large_part_of_the_process_is_a_guest_and_the_others_follow) {
  churn(WORDS, WORDS);
  assert_true(is_guest(allocate((size_t)4 * WORDS, TA_SPARSE)));
  assert_false(is_guest(allocate(WORDS, TA_SPARSE)));
  for (size_t round = 0; round < 20; round++)
    assert_true(churn_once((size_t)16 * WORDS, 1));
  assert_true(is_guest(allocate(WORDS, TA_SPARSE)));
}

TEST(the_last_guests_are_purged_as_they_die) {
  ta_word *const old = allocate(WORDS, TA_SPARSE);
  memset(old + 1, 1, (WORDS - 1) * sizeof *old);
  churn(WORDS, WORDS);
  fake.resident_frees = 0;
  kill_at(old);
  collect();
  assert_int_equal(local->annex.blocks, 0);
  assert_int_equal(fake.resident_frees, 0);
}

TEST(unwritten_guests_of_one_size_are_reused_within_a_cycle) {
  churn(WORDS, 1);
  const size_t allocations = fake.allocations;
  churn_once(WORDS, 1);
  assert_int_equal(fake.allocations, allocations);
  assert_non_null(local->annex.spares);
  collect();
  assert_null(local->annex.spares);
}

TEST(a_guest_of_another_size_frees_the_spares) {
  churn(WORDS, 1);
  allocate(WORDS + 1, TA_SPARSE);
  assert_null(local->annex.spares);
}

/* Of 16 guests, `dead_guests` die. Returns how much of that a flood of smaller blocks takes. */
static size_t slabs_taken_over(size_t dead_guests, size_t words) {
  for (size_t i = 0; i < 16; i++) {
    ta_word *const block = allocate(TA_GIANT_WORDS, TA_SPARSE);
    if (i < dead_guests)
      kill_at(block);
  }
  collect();
  size_t guest_words = 0;
  for (size_t i = 0; i < (size_t)8 * TA_GIANT_WORDS / words; i++)
    guest_words += is_guest(allocate(words, TA_DENSE)) ? words : 0;
  return ta_slabs_for(guest_words);
}

TEST(smaller_blocks_use_the_room_that_guests_have_left_before_the_heap_grows) {
  kernel.residency = ALL_RESIDENT;
  assert_int_equal(slabs_taken_over(4, TA_MOST_MOVABLE_WORDS + 1),
                   4 * ta_slabs_for(TA_GIANT_WORDS));
}

TEST(room_that_malloc_has_given_back_is_soon_forgotten) {
  kernel.residency = NONE_RESIDENT;
  assert_in_range(slabs_taken_over(4, TA_MOST_MOVABLE_WORDS + 1), 1, 3);
  assert_int_equal(fake.trims, 1);
}

TEST(room_that_keeps_being_cold_is_not_trimmed_again_at_once) {
  kernel.residency = NONE_RESIDENT;
  slabs_taken_over(8, TA_MOST_MOVABLE_WORDS + 1);
  assert_in_range(slabs_taken_over(16, TA_MOST_MOVABLE_WORDS + 1), 16, SIZE_MAX);
  assert_int_equal(fake.trims, 1);
}

TEST(blocks_that_fault_forgotten_room_in_again_still_count_for_slabs) {
  kernel.residency = NONE_RESIDENT;
  slabs_taken_over(16, TA_MOST_MOVABLE_WORDS + 1);
  kernel.residency = REALLY_RESIDENT;
  const size_t words = (size_t)2 * TA_SLAB_WORDS; /* more than a page, even of 64 KiB */
  for (size_t i = 0; i < (size_t)12 * TA_GIANT_WORDS / words; i++)
    memset(allocate(words, TA_SPARSE) + 1, 0, (words - 1) * sizeof(ta_word));
  assert_int_not_equal(local->placement.gain_words, 0);
}

/* Has a new domain churn once and end. Returns whether its last block was a guest. */
static bool churn_in_short_domain(size_t written_words) {
  struct ta_local *const heir = local;
  local = ta_world_open(&world, LEAST_LANE_SLABS);
  const bool was_guest = use_batch(WORDS, written_words);
  ta_world_close(local);
  local = heir;
  collect();
  return was_guest;
}

static size_t short_domains_until(bool are_guests, size_t written_words) {
  size_t domains = 1;
  while (domains < ROUNDS && churn_in_short_domain(written_words) != are_guests)
    domains++;
  return domains;
}

TEST(short_domains_gather_their_evidence_together) {
  assert_in_range(short_domains_until(false, WORDS), 3, 30);
  assert_in_range(short_domains_until(true, 1), 3, 40);
}

TEST(the_record_of_a_domain_that_ended_long_ago_fades) {
  churn_in_short_domain(1);
  const size_t record_slabs = world.legacy.record_slabs;
  assert_int_equal(record_slabs, ta_slabs_for((size_t)BATCH * WORDS));
  ta_world_close(ta_world_open(&world, LEAST_LANE_SLABS));
  assert_int_equal(world.legacy.record_slabs, record_slabs / 2);
}

TEST(a_little_room_is_left_to_bulky_blocks) {
  kernel.residency = ALL_RESIDENT;
  assert_int_equal(slabs_taken_over(2, TA_SLAB_WORDS / 2), 0);
}

TEST(a_block_that_may_move_is_never_a_guest) {
  kernel.residency = ALL_RESIDENT;
  assert_int_equal(slabs_taken_over(16, TA_MOST_MOVABLE_WORDS), 0);
}

TEST(bulky_blocks_use_the_holes_of_smaller_ones_before_the_annex_grows) {
  enum { SMALLER_WORDS = 1000, GROUP = 20, GROUPS = 50 };
  for (size_t i = 1; i <= (size_t)GROUP * GROUPS; i++) {
    ta_word *const block = allocate(SMALLER_WORDS, TA_DENSE);
    if (i % GROUP != 0)
      kill_at(block);
  }
  collect();
  /* Each hole has room for two. */
  for (size_t i = 0; i < 2 * GROUPS - 4; i++)
    assert_false(is_guest(allocate((size_t)9 * SMALLER_WORDS, TA_SPARSE)));
}

enum { BURST_SLABS = 2 * TA_LEAST_TRIMMED_SLABS, BURST_WORDS = BURST_SLABS * TA_SLAB_WORDS };

/* Returns the cycles from the death of a guest to a trim, if each takes a tenth of its wait. */
static size_t wait_for_trim(size_t words) {
  const size_t trims = fake.trims;
  kernel.tick_ns = ta_slabs_for(words) * TA_WAIT_NS_PER_SLAB / 10;
  kill_at(allocate(words, TA_SPARSE));
  size_t cycles = 0;
  for (; fake.trims == trims && cycles < ROUNDS; cycles++)
    collect();
  return cycles;
}

TEST(malloc_trims_once_much_memory_has_been_idle_for_long_enough) {
  assert_int_equal(wait_for_trim(BURST_WORDS / 4), ROUNDS);
  assert_in_range(wait_for_trim(BURST_WORDS), 11, 14);
  assert_in_range(wait_for_trim((size_t)2 * BURST_WORDS), 11, 14);
}

TEST(the_wait_for_a_trim_starts_again_whenever_the_memory_is_needed) {
  kernel.tick_ns = (uint64_t)BURST_SLABS * TA_WAIT_NS_PER_SLAB / 10;
  for (size_t cycle = 0; cycle < ROUNDS; cycle++) {
    if (cycle % 8 == 0)
      kill_at(allocate(BURST_WORDS - cycle * TA_SLAB_WORDS, TA_SPARSE));
    collect();
  }
  assert_int_equal(fake.trims, 0);
}

TEST(memory_that_ended_domains_have_left_idle_is_trimmed_too) {
  struct ta_local *const heir = local;
  for (size_t i = 0; i < 3; i++) {
    local = ta_world_open(&world, LEAST_LANE_SLABS);
    kill_at(allocate(BURST_WORDS, TA_SPARSE));
    ta_local_begin_sweep(local);
    ta_local_sweep(local, SIZE_MAX);
    ta_world_close(local);
  }
  local = heir;
  collect();
  assert_int_equal(local->annex.vacancy.record_slabs, BURST_SLABS);
  kernel.tick_ns = (uint64_t)BURST_SLABS * TA_WAIT_NS_PER_SLAB;
  collect();
  assert_int_equal(fake.trims, 1);
}

static size_t trims_after_compacting(void) {
  kill_at(allocate(BURST_WORDS, TA_SPARSE));
  begin_cycle();
  ta_evacuation_sweep(local);
  ta_local_sweep(local, SIZE_MAX);
  return fake.trims;
}

TEST(a_compaction_trims_at_once_but_not_too_often) {
  assert_int_equal(trims_after_compacting(), 1);
  assert_int_equal(trims_after_compacting(), 1);
  kernel.tick_ns = (uint64_t)BURST_SLABS * TA_WAIT_NS_PER_SLAB;
  assert_int_equal(trims_after_compacting(), 2);
}

TEST(among_many_smaller_large_blocks_even_a_large_part_of_the_process_gets_slabs) {
  assert_int_equal(churn((size_t)4 * WORDS, (size_t)4 * WORDS), ROUNDS);
  for (size_t i = 0; i < 64; i++)
    *ta_space_allocate(&local->spaces[TA_FIXED], 200, TA_FROM_SYSTEM) = ta_header(200, TA_WHITE, 0);
  assert_in_range(churn((size_t)4 * WORDS, (size_t)4 * WORDS), 1, 10);
}

TEST(a_guest_does_not_take_the_last_memory) {
  kernel.largest_bytes = TA_HEADROOM_BYTES - 1;
  assert_null(ta_local_allocate(local, TA_GIANT_WORDS, TA_SPARSE));
  assert_int_equal(fake.allocations, 0);
}

TEST(the_reserve_is_held_until_malloc_or_the_system_refuses) {
  allocate(TA_GIANT_WORDS, TA_SPARSE);
  assert_non_null(world.depot.reserve.start);
  fake.most_words = 0;
  assert_null(ta_annex_allocate(&local->annex, TA_GIANT_WORDS));
  assert_null(world.depot.reserve.start);
  assert_true(ta_reserve_hold(&world.depot.reserve));
  kernel.ignores_hints = true; /* so the depot can map nothing */
  assert_null(ta_local_allocate(local, 2, TA_DENSE));
  assert_null(world.depot.reserve.start);
}

TEST(any_block_that_never_moves_goes_to_malloc_if_slabs_are_refused) {
  kernel.ignores_hints = true;
  assert_true(is_guest(allocate(TA_MOST_MOVABLE_WORDS + 1, TA_DENSE)));
}

TEST(a_block_goes_to_the_other_place_if_its_own_is_refused) {
  fake.most_words = 0;
  assert_false(is_guest(allocate(TA_GIANT_WORDS, TA_SPARSE)));
  fake.most_words = SIZE_MAX;
  kill_at(allocate(TA_GIANT_WORDS, TA_SPARSE));
  begin_cycle();
  fake.most_words = TA_GIANT_WORDS + TA_GIANT_WORDS / 2;
  kernel.ignores_hints = true; /* so the depot can map nothing */
  assert_true(is_guest(allocate(TA_GIANT_WORDS, TA_SPARSE)));
  assert_null(ta_local_allocate(local, TA_GIANT_WORDS, TA_SPARSE));
}

#define PLACEMENT_TEST(test) cmocka_unit_test_setup_teardown(test, open_with_annex, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      PLACEMENT_TEST(only_bulky_blocks_start_as_guests),
      PLACEMENT_TEST(blocks_go_to_slabs_while_they_are_written_and_malloc_gives_them_back),
      PLACEMENT_TEST(blocks_leave_the_slabs_once_they_are_hardly_written),
      PLACEMENT_TEST(blocks_stay_guests_if_malloc_keeps_their_memory),
      PLACEMENT_TEST(growth_alone_sends_no_block_to_slabs),
      PLACEMENT_TEST(a_large_part_of_the_process_is_a_guest_and_the_others_follow),
      PLACEMENT_TEST(the_last_guests_are_purged_as_they_die),
      PLACEMENT_TEST(unwritten_guests_of_one_size_are_reused_within_a_cycle),
      PLACEMENT_TEST(a_guest_of_another_size_frees_the_spares),
      PLACEMENT_TEST(smaller_blocks_use_the_room_that_guests_have_left_before_the_heap_grows),
      PLACEMENT_TEST(room_that_malloc_has_given_back_is_soon_forgotten),
      PLACEMENT_TEST(room_that_keeps_being_cold_is_not_trimmed_again_at_once),
      PLACEMENT_TEST(blocks_that_fault_forgotten_room_in_again_still_count_for_slabs),
      PLACEMENT_TEST(short_domains_gather_their_evidence_together),
      PLACEMENT_TEST(the_record_of_a_domain_that_ended_long_ago_fades),
      PLACEMENT_TEST(a_little_room_is_left_to_bulky_blocks),
      PLACEMENT_TEST(a_block_that_may_move_is_never_a_guest),
      PLACEMENT_TEST(bulky_blocks_use_the_holes_of_smaller_ones_before_the_annex_grows),
      PLACEMENT_TEST(memory_that_ended_domains_have_left_idle_is_trimmed_too),
      PLACEMENT_TEST(malloc_trims_once_much_memory_has_been_idle_for_long_enough),
      PLACEMENT_TEST(the_wait_for_a_trim_starts_again_whenever_the_memory_is_needed),
      PLACEMENT_TEST(a_compaction_trims_at_once_but_not_too_often),
      PLACEMENT_TEST(among_many_smaller_large_blocks_even_a_large_part_of_the_process_gets_slabs),
      PLACEMENT_TEST(a_guest_does_not_take_the_last_memory),
      PLACEMENT_TEST(the_reserve_is_held_until_malloc_or_the_system_refuses),
      PLACEMENT_TEST(any_block_that_never_moves_goes_to_malloc_if_slabs_are_refused),
      PLACEMENT_TEST(a_block_goes_to_the_other_place_if_its_own_is_refused),
  };
  return cmocka_run_group_tests_name("placement", tests, NULL, NULL);
}
