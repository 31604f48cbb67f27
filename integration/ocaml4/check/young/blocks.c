#include "checker/memory.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/young/young.h"

struct record {
  ta_word *block;
  ta_stack born;
  uint16_t words;
  uint8_t tag;
  bool has_zone : 1, padded : 1, from_stub : 1, promoted : 1;
};

/* A ring. Those from `first_current` on are in the minor heap now, in descending order of address;
 * the earlier ones are kept for reports. */
static struct record *records;
static size_t capacity;
static uint64_t count, first_current;

static struct record *record_at(uint64_t number) {
  return &records[number & (capacity - 1)];
}

uint64_t ta_young_count(void) {
  return count;
}

/* The minor heap can change its size only while it is empty, and a block takes two words or more.
 */
static void fit_ring(void) {
  if (capacity >= Caml_state->minor_heap_wsz)
    return;
  ta_pages_free(records, capacity * sizeof *records);
  for (capacity = 1; capacity < Caml_state->minor_heap_wsz;)
    capacity *= 2;
  records = ta_pages(capacity * sizeof *records);
}

ta_word *ta_young_reserve(size_t words) {
  caml_check_urgent_gc(Val_unit);
  while (Caml_state->young_ptr - Caml_state->young_trigger < (intnat)(words + TA_C_ZONE_WORDS)) {
    caml_gc_dispatch();
    /* As after any collection from C, finalisers get their turn when OCaml code next allocates. */
    caml_something_to_do = 1;
  }
  Caml_state->young_ptr -= TA_C_ZONE_WORDS;
  /* The program's counters, and the profiler's next sample, are as if the zone were not there. */
  if (caml_memprof_young_trigger - Caml_state->young_alloc_start >= TA_C_ZONE_WORDS)
    caml_memprof_young_trigger -= TA_C_ZONE_WORDS;
  caml_update_young_limit();
  Caml_state->stat_minor_words -= TA_C_ZONE_WORDS;
  ta_word *zone = (ta_word *)Caml_state->young_ptr;
  ta_zone_write(zone, TA_C_ZONE_WORDS, TA_WHITE);
  ta_memcheck_forbid(zone, Bsize_wsize(TA_C_ZONE_WORDS));
  return zone;
}

void ta_young_record(ta_word *block, const ta_word *zone, ta_stack born, bool padded,
                     bool from_stub) {
  fit_ring();
  if (count > first_current && record_at(count - 1)->block == block)
    return;
  /* A signal can cause a collection between a zone and its block, which is then the first. */
  const ta_word *end = block + ta_words(*block);
  *record_at(count++) =
      (struct record){.block = block,
                      .born = born,
                      .words = (uint16_t)ta_words(*block),
                      .tag = (uint8_t)ta_tag(*block),
                      .has_zone = end == zone && end != (ta_word *)Caml_state->young_end,
                      .padded = padded,
                      .from_stub = from_stub};
}

static void check(const struct record *record, uintptr_t suspect) {
  const bool has_canary = record->has_zone && ta_memcheck_mode == TA_MEMCHECK_OFF;
  ta_check_bounds(record->block, record->words, has_canary ? TA_C_ZONE_WORDS : 0, record->padded,
                  suspect);
  if (!record->from_stub || ta_tag(*record->block) >= No_scan_tag)
    return;
  for (size_t i = ta_first_value_word(record->block); i < record->words; i++)
    if (ta_is_stale(record->block[i]))
      ta_report_stale(record->block[i], suspect != 0 ? suspect : ta_code_c_culprit_at(record->born),
                      "was stored in a new block");
}

/* Newest first: an overflow runs into older blocks, and we want to name where it began. */
void ta_young_check_since(uint64_t number) {
  for (uint64_t next = count; next > number && next > first_current; next--)
    check(record_at(next - 1), 0);
}

void ta_young_check_all(void) {
  ta_young_check_since(0);
}

static const struct record *current_at_or_below(const void *address) {
  uint64_t low = first_current, high = count;
  while (low < high) {
    const uint64_t middle = low + (high - low) / 2;
    if ((const void *)record_at(middle)->block > address)
      low = middle + 1;
    else
      high = middle;
  }
  return low == count ? NULL : record_at(low);
}

const ta_word *ta_young_block_holding(const void *address) {
  const struct record *record = current_at_or_below(address);
  if (record == NULL)
    return NULL;
  const ta_word *end = record->block + record->words + (record->has_zone ? TA_C_ZONE_WORDS : 0);
  return address < (const void *)end ? record->block : NULL;
}

void ta_young_check_value(ta_word word, uintptr_t suspect) {
  const struct record *record = current_at_or_below((const void *)word);
  if (record != NULL && (ta_word)Val_hp(record->block) == word)
    check(record, suspect);
}

void ta_young_check_result(ta_word word) {
  const struct record *record = current_at_or_below((const void *)word);
  if (record != NULL && (ta_word)Val_hp(record->block) == word)
    ta_check_filled(record->block, record->born);
}

void ta_young_after_promotion(void) {
  for (; first_current < count; first_current++) {
    struct record *record = record_at(first_current);
    record->promoted = record->block[0] == 0;
    ta_word *copy = record->promoted ? ta_major_block_of_value(record->block[1]) : NULL;
    if (copy == NULL)
      continue;
    union ta_record *history = ta_history_find(copy);
    history->born = record->born & ((1 << TA_STACK_BITS) - 1);
    history->promoted = false;
    history->padded = record->padded && ta_words(*copy) == record->words;
    ta_check_filled(copy, record->born);
  }
}

static const struct record *find_record(const void *address, struct ta_stretch stretch) {
  for (uint64_t age = 1; age <= count && age <= capacity; age++) {
    const struct record *record = record_at(count - age);
    const ta_word *end = record->block + record->words + (record->has_zone ? TA_C_ZONE_WORDS : 0);
    if (!stretch.spent && count - age < first_current)
      break;
    if (address >= (const void *)record->block && address < (const void *)end)
      return record;
  }
  return NULL;
}

/* For a block that OCaml code allocated. One that was promoted has lost its header, but its copy's
 * history has the size. */
static struct ta_story find_by_walking(const void *address, struct ta_stretch stretch) {
  for (const ta_word *block = stretch.first; block < stretch.end;) {
    struct ta_story story = {.words = ta_words(*block), .tag = ta_tag(*block), .fate = "freed"};
    if (*block == 0) {
      const ta_word *copy = (const ta_word *)block[1] - 1;
      if (block[1] == 0 || ta_history_find(copy) == NULL)
        break;
      story = ta_history_story(copy);
      story.fate = "moved";
    }
    if (story.words == 0)
      break;
    if (address < (const void *)(block + story.words))
      return (struct ta_story){
          .block = block, .words = story.words, .tag = story.tag, .fate = story.fate};
    block += story.words;
  }
  return (struct ta_story){0};
}

struct ta_story ta_young_story(const void *address) {
  const struct ta_stretch stretch = ta_area_stretch(address);
  if (address < (const void *)stretch.first)
    return (struct ta_story){0};
  const struct record *record = find_record(address, stretch);
  struct ta_story story = record == NULL
                              ? find_by_walking(address, stretch)
                              : (struct ta_story){.block = record->block,
                                                  .words = record->words,
                                                  .tag = record->tag,
                                                  .born = record->born,
                                                  .fate = record->promoted ? "moved" : "freed"};
  story.young = true;
  if (stretch.spent)
    story.collection = ta_history_collection(stretch.collection);
  else
    story.fate = NULL;
  return story;
}
