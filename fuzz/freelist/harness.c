#include "fuzz/freelist/harness.h"

#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/steps.h"
#include "fuzz/freelist/subject.h"
#include "fuzz/freelist/system.h"

#include <string.h>

/* A check takes time in proportion to the heap, so an input with a large heap gets fewer steps. */
enum { MOST_CHECKS = 200, MOST_CHECKED_WORDS = 1 << 25, REMEMBERED_ADDRESSES = 16 };

struct model model;
struct model_pages model_pages;

static size_t checks, checked_words;

/* Addresses in present and past chunks, for checking that the page table knows the first kind, and
 * has forgotten the second once its memory could be someone else's. */
static const ta_word *remembered[REMEMBERED_ADDRESSES];
static size_t remembered_count;

static void check_lookup(const ta_word *address) {
  const int expected =
      model_chunk_of(&model, address) != NULL || system_is_mapped(address) ? In_heap : 0;
  const int answer = caml_page_table_lookup((void *)address);
  if (answer != expected)
    model_fail("the page table says %d of %p, not %d", answer, (const void *)address, expected);
  if (subject_lookup_for_marking((void *)address) != expected)
    model_fail("the marker gets a wrong answer about %p", (const void *)address);
}

static void check_page_table(void) {
  for (size_t i = 0; i < model.chunk_count; i++) {
    const ta_word *last = model.chunks[i].start + model.chunks[i].words - 1;
    check_lookup(model.chunks[i].start);
    check_lookup(last);
    size_t known = 0;
    while (known < remembered_count && remembered[known] != last)
      known++;
    if (known == remembered_count && known < REMEMBERED_ADDRESSES)
      remembered[remembered_count++] = last;
  }
  for (size_t i = 0; i < remembered_count; i++)
    check_lookup(remembered[i]);
  check_lookup((const ta_word *)&model);
}

static void check_spares(void) {
  size_t spare_bytes = system_mapped_bytes();
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk))
    if (system_is_mapped(chunk))
      spare_bytes -= sizeof(heap_chunk_head) + Chunk_size(chunk);
  if (spare_bytes > Bsize_wsize(subject_held_words()))
    model_fail("%zu bytes outside the heap are still mapped, and %zu are held", spare_bytes,
               Bsize_wsize(subject_held_words()));
}

static void check_pressure(void) {
  if (subject_pressure_words() != collector_stock_words())
    model_fail("custom blocks press on a heap of %zu words, and the stock heap has %zu",
               subject_pressure_words(), collector_stock_words());
}

bool harness_check(void) {
  collector_note_chunks();
  model_compare(&model, subject_tree(), caml_fl_cur_wsz);
  check_page_table();
  check_spares();
  check_pressure();
  checked_words += (size_t)Caml_state->stat_heap_wsz;
  return ++checks < MOST_CHECKS && checked_words < MOST_CHECKED_WORDS;
}

static void start(uint8_t settings) {
  const bool arena_first = (settings & 1) != 0;
  const bool huge_pages = (settings & 2) != 0;
  const bool release = (settings & 4) == 0;
  const size_t words = (size_t)64 << (settings >> 4 & 7);
  harness_say("start with %zu words; arena_first=%d huge_pages=%d release=%d", words, arena_first,
              huge_pages, release);
  checks = checked_words = remembered_count = 0;
  model_init(&model);
  system_start();
  model_pages = (struct model_pages){.base = system_arena_base()};
  collector_reset(words, (settings & 0x80) != 0, (settings & 8) != 0 ? 80 : 1);
  caml_use_huge_pages = !arena_first;
  subject_start(huge_pages, release);
  collector_start(words);
}

static void stop(void) {
  harness_say("shut down");
  collector_finalise_heap();
  harness_check();
  subject_stop();
  system_stop();
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes) {
  if (bytes < sizeof(struct step))
    return 0;
  start(input[0]);
  for (size_t i = 1; harness_check() && i < bytes / sizeof(struct step); i++) {
    struct step step;
    memcpy(&step, input + i * sizeof step, sizeof step);
    step_take(step);
  }
  stop();
  return 0;
}
