#include "tests/unit/rig.h"

#include "alloc/trim.h"

#include <string.h>
#include <sys/mman.h>

#define PAGE (TA_HUGE_PAGE_BYTES / sizeof(ta_word))

enum { PAGES = 8, WITNESS = 1000 };

static struct ta_arena arena;
static struct ta_trim trim;

/* An arena that owns the first pages of the rig's space, each with a word that purging clears. */
static void start(void) {
  memset(&arena, 0, sizeof arena);
  memset(&trim, 0, sizeof trim);
  ta_arena_init(&arena, (uintptr_t)rig.space, false);
  memset(arena.mapped, 1, PAGES * TA_HUGE_PAGE_BYTES / TA_UNIT_BYTES);
  for (size_t page = 0; page < PAGES; page++)
    rig.space[page * PAGE + WITNESS] = 1;
  arena.mapped_bytes = (size_t)PAGES * TA_HUGE_PAGE_BYTES;
}

static void survey(size_t times) {
  size_t heap_words = 0;
  for (size_t i = 0; i < rig.model.chunk_count; i++)
    heap_words += rig.model.chunks[i].words;
  for (size_t i = 0; i < times; i++)
    ta_trim_survey(&trim, &rig.heap, &arena, heap_words, 0);
}

/* Bit p of the result says that page p has been purged. */
static unsigned purge(size_t pages) {
  ta_trim_purge(&trim, &rig.heap, &arena, pages);
  rig_check();
  unsigned purged = 0;
  for (unsigned page = 0; page < PAGES; page++)
    purged |= (unsigned)(rig.space[page * PAGE + WITNESS] == 0) << page;
  return purged;
}

TEST(a_page_is_purged_once_after_enough_surveys) {
  start();
  rig_grow(rig.space, 3 * PAGE);
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(purge(SIZE_MAX), 0);
  for (size_t i = 0; i < 2; i++) {
    survey(1);
    assert_int_equal(purge(SIZE_MAX), 0x6);
    assert_int_equal(trim.purged_bytes, 2 * TA_HUGE_PAGE_BYTES);
  }
}

TEST(a_page_with_a_header_a_link_or_a_live_word_stays) {
  start();
  LAYOUT(rig.space, LIVE(PAGE - 1), FREE(3 * PAGE), LIVE(PAGE - 1), FREE(PAGE + 2), LIVE(2));
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 1 << 2 | 1 << 5);
}

TEST(a_heap_that_is_two_thirds_used_keeps_its_idle_pages) {
  start();
  LAYOUT(rig.space, LIVE(5 * PAGE), FREE(3 * PAGE));
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0);
}

TEST(purging_keeps_to_its_budget) {
  start();
  rig_grow(rig.space, 4 * PAGE);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(__builtin_popcount(purge(2)), 2);
  assert_int_equal(purge(2), 0xe);
}

TEST(a_page_that_is_taken_after_the_survey_stays) {
  start();
  rig_grow(rig.space, 3 * PAGE);
  survey(TA_TRIM_SURVEYS);
  rig_allocate(PAGE + 2, MODEL_STRING);
  rig_allocate(2, MODEL_RECORD);
  assert_int_equal(purge(SIZE_MAX), 1 << 2);
}

TEST(a_page_that_was_used_between_surveys_starts_again) {
  start();
  rig_grow(rig.space, 3 * PAGE);
  survey(TA_TRIM_SURVEYS - 1);
  rig_allocate(PAGE + 2, MODEL_STRING);
  survey(1);
  rig.model.blocks[0].reachable = false;
  rig_collect();
  assert_int_equal(purge(SIZE_MAX), 1 << 2);
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(purge(SIZE_MAX), 1 << 2);
  survey(1);
  assert_int_equal(purge(SIZE_MAX), 0x6);
}

/* Has one block take the first `pages` during a survey, and then die. */
static void use_briefly(size_t pages) {
  rig_allocate(pages * PAGE, MODEL_STRING);
  for (size_t page = 0; page < pages; page++)
    rig.space[page * PAGE + WITNESS] = 1;
  survey(1);
  rig.model.blocks[0].reachable = false;
  rig_collect();
}

TEST(a_purged_page_that_is_used_again_is_purged_again) {
  start();
  rig_grow(rig.space, 2 * PAGE);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0x2);
  use_briefly(2);
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(purge(SIZE_MAX), 0);
  survey(1);
  assert_int_equal(purge(SIZE_MAX), 0x2);
  assert_int_equal(trim.purged_bytes, 2 * TA_HUGE_PAGE_BYTES);
}

TEST(a_new_page_is_purged_only_after_it_has_been_used) {
  start();
  ta_trim_note_untouched(&trim, &arena,
                         (struct ta_mapping){rig.space, (size_t)4 * TA_HUGE_PAGE_BYTES});
  rig_grow(rig.space, 4 * PAGE);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0);
  use_briefly(2);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0x6);
}

TEST(pages_that_were_soon_needed_again_are_held_for_a_while) {
  start();
  rig_grow(rig.space, PAGES * PAGE);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0xfe);
  use_briefly(PAGES);
  survey(TA_TRIM_SURVEYS);
  assert_int_equal(purge(SIZE_MAX), 0);
  assert_int_equal(ta_trim_words_to_keep(&trim), PAGES * PAGE);
  survey((size_t)TA_BACKOFF_LEAST_PATIENCE * TA_BACKOFF_IDLE_CYCLES);
  assert_int_equal(purge(SIZE_MAX), 0xfe);
}

TEST(the_footprint_leaves_out_purged_pages_while_they_are_in_the_heap) {
  start();
  rig_grow(rig.space, 3 * PAGE);
  survey(TA_TRIM_SURVEYS);
  purge(SIZE_MAX);
  ta_trim_recount(&trim, &rig.heap, &arena);
  assert_int_equal(ta_trim_footprint_words(&trim, &arena), (PAGES - 2) * PAGE);
  ta_heap_withdraw(&rig.heap, rig.space);
  ta_trim_recount(&trim, &rig.heap, &arena);
  assert_int_equal(ta_trim_footprint_words(&trim, &arena), PAGES * PAGE);
  ta_heap_add_free(&rig.heap, rig.space, 3 * PAGE);
}

TEST(a_page_that_the_system_keeps_is_not_counted) {
  start();
  rig_grow(rig.space, 3 * PAGE);
  survey(TA_TRIM_SURVEYS);
  kernel.refuses_advice = true;
  assert_int_equal(purge(SIZE_MAX), 0);
  assert_int_equal(kernel.last_advice, MADV_DONTNEED);
  assert_int_equal(trim.purged_bytes, 0);
}

TEST(pages_outside_the_arena_stay) {
  start();
  rig_grow(rig.space + (PAGES + 1) * PAGE, 3 * PAGE);
  survey(TA_TRIM_SURVEYS);
  purge(SIZE_MAX);
  assert_int_equal(trim.purged_bytes, 0);
}

TEST(a_compaction_starts_every_page_again) {
  start();
  rig_grow(rig.space, 2 * PAGE);
  survey(TA_TRIM_SURVEYS);
  const size_t words_to_keep = ta_trim_words_to_keep(&trim);
  ta_trim_forget_pages(&trim);
  assert_int_equal(ta_trim_words_to_keep(&trim), words_to_keep);
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(purge(SIZE_MAX), 0);
  survey(1);
  assert_int_equal(purge(SIZE_MAX), 0x2);
}

TEST(the_size_to_keep_follows_the_peak_of_recent_surveys) {
  start();
  LAYOUT(rig.space, DEAD(PAGE), LIVE(1000));
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(ta_trim_words_to_keep(&trim), SIZE_MAX);
  survey(1);
  const size_t at_peak = ta_trim_words_to_keep(&trim);
  assert_in_range(at_peak, PAGE + TA_TRIM_SLACK_WORDS, 3 * PAGE + TA_TRIM_SLACK_WORDS);
  rig_collect();
  survey(TA_TRIM_SURVEYS - 1);
  assert_int_equal(ta_trim_words_to_keep(&trim), at_peak);
  survey(1);
  assert_in_range(ta_trim_words_to_keep(&trim), 1000 + TA_TRIM_SLACK_WORDS,
                  3000 + TA_TRIM_SLACK_WORDS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(a_page_is_purged_once_after_enough_surveys),
      RIG_TEST(a_page_with_a_header_a_link_or_a_live_word_stays),
      RIG_TEST(a_heap_that_is_two_thirds_used_keeps_its_idle_pages),
      RIG_TEST(purging_keeps_to_its_budget),
      RIG_TEST(a_page_that_is_taken_after_the_survey_stays),
      RIG_TEST(a_page_that_was_used_between_surveys_starts_again),
      RIG_TEST(a_purged_page_that_is_used_again_is_purged_again),
      RIG_TEST(a_new_page_is_purged_only_after_it_has_been_used),
      RIG_TEST(pages_that_were_soon_needed_again_are_held_for_a_while),
      RIG_TEST(the_footprint_leaves_out_purged_pages_while_they_are_in_the_heap),
      RIG_TEST(a_page_that_the_system_keeps_is_not_counted),
      RIG_TEST(pages_outside_the_arena_stay),
      RIG_TEST(a_compaction_starts_every_page_again),
      RIG_TEST(the_size_to_keep_follows_the_peak_of_recent_surveys),
  };
  return cmocka_run_group_tests_name("trim", tests, NULL, NULL);
}
