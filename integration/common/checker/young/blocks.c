#include "integration/common/checker/young/blocks.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/inline.h"
#include "integration/common/checker/young/records.h"
#include "integration/common/family.h"

struct ta_young_ring ta_young_rings[TA_MOST_DOMAINS];

static struct ta_young_ring *own_ring(void) {
  return &ta_young_rings[ta_domain_index()];
}

uint64_t ta_young_count(void) {
  return own_ring()->count;
}

/* Makes the ring large enough for a minor heap full of blocks. Discarding the old records is
 * safe, because the minor heap changes its size only while it is empty. */
TA_COLD static void fit(struct ta_young_ring *ring) {
  ta_pages_free(ring->records, ring->capacity * sizeof *ring->records);
  for (ring->capacity = 1; ring->capacity < Caml_state->minor_heap_wsz;)
    ring->capacity *= 2;
  ring->records = ta_pages(ring->capacity * sizeof *ring->records);
}

ta_word *ta_young_reserve(size_t words) {
  ta_word *zone = ta_host_take_young(TA_C_ZONE_WORDS, words);
  if (ta_memcheck_mode == TA_MEMCHECK_OFF) {
    ta_zone_write(zone, TA_C_ZONE_WORDS, TA_WHITE);
  } else {
    *zone = ta_header(TA_C_ZONE_WORDS, TA_WHITE, Abstract_tag);
    ta_memcheck_forbid(zone, Bsize_wsize(TA_C_ZONE_WORDS));
  }
  return zone;
}

void ta_young_record(ta_word *block, const ta_word *zone, ta_stack born, bool padded,
                     bool from_stub) {
  struct ta_young_ring *ring = own_ring();
  if (ring->capacity < Caml_state->minor_heap_wsz)
    fit(ring);
  if (ring->count > ring->first_current &&
      ta_young_record_at(ring, ring->count - 1)->block == block)
    return;
  /* A signal or another domain can cause a collection after the zone was reserved and before the
   * block was allocated. The block is then the first in a new minor heap, and has no zone. */
  const ta_word *end = block + ta_words(*block);
  *ta_young_record_at(ring, ring->count++) =
      (struct ta_young_record){.block = block,
                               .born = born,
                               .words = (uint16_t)ta_words(*block),
                               .tag = (uint8_t)ta_tag(*block),
                               .has_zone = end == zone && end != (ta_word *)Caml_state->young_end,
                               .padded = padded,
                               .from_stub = from_stub};
}

static void check_fields(const struct ta_young_record *record, uintptr_t suspect) {
  for (size_t i = ta_first_value_word(record->block); i < record->words; i++) {
    if (ta_is_stale(record->block[i]))
      ta_report_stale_field(record->block[i], suspect, record->born);
    else if (ta_is_naked(record->block[i]))
      ta_report_naked(record->block, record->block + i, suspect, "");
  }
}

static void check(const struct ta_young_record *record, uintptr_t suspect) {
  const bool has_canary = record->has_zone && ta_memcheck_mode == TA_MEMCHECK_OFF;
  ta_check_bounds(record->block, record->words, has_canary ? TA_C_ZONE_WORDS : 0, record->padded,
                  suspect);
  if (record->from_stub && ta_tag(*record->block) < No_scan_tag)
    check_fields(record, suspect);
}

/* Newer blocks lie at lower addresses, so an overflow runs on into older ones. Checking the
 * newest first finds the block where it began. */
void ta_young_check_since(uint64_t number) {
  const struct ta_young_ring *ring = own_ring();
  for (uint64_t next = ring->count; next > number && next > ring->first_current; next--)
    check(ta_young_record_at(ring, next - 1), 0);
}

/* Work on every record is slow under Valgrind, so it is split. A first pass runs on the real
 * processor (ta_memcheck_bypass), where it cannot report. It notes the first record that may
 * need a report, and ordinary code goes on from there. */
struct pass {
  struct ta_young_ring *ring;
  uint64_t first_left; /* the first record that the second pass has to look at */
};

static bool is_plainly_intact(const struct ta_young_record *record) {
  const bool has_canary = record->has_zone && ta_memcheck_mode == TA_MEMCHECK_OFF;
  return !record->from_stub &&
         !(has_canary && ta_zone_damage(record->block + record->words, TA_C_ZONE_WORDS) != NULL) &&
         !(record->padded && ta_padding_damage(record->block, record->words) != NULL);
}

static void skip_intact(void *argument) {
  struct pass *pass = argument;
  while (pass->first_left < pass->ring->count &&
         is_plainly_intact(ta_young_record_at(pass->ring, pass->first_left)))
    pass->first_left++;
}

void ta_young_check_all(void) {
  struct pass pass = {own_ring(), own_ring()->first_current};
  ta_memcheck_bypass(skip_intact, &pass);
  ta_young_check_since(pass.first_left);
}

static const struct ta_young_record *current_holding(const void *address) {
  const struct ta_young_ring *ring = own_ring();
  if (!ta_area_holds(address))
    return NULL;
  /* A stub most often asks about the block that it has just made, or the one before. */
  enum { NEWEST = 2 };
  uint64_t low = ring->first_current;
  if (ring->count - low > NEWEST &&
      (const void *)ta_young_record_at(ring, ring->count - NEWEST - 1)->block > address)
    low = ring->count - NEWEST;
  for (uint64_t high = ring->count; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    if ((const void *)ta_young_record_at(ring, middle)->block > address)
      low = middle + 1;
    else
      high = middle;
  }
  return low != ring->count && ta_young_record_covers(ta_young_record_at(ring, low), address)
             ? ta_young_record_at(ring, low)
             : NULL;
}

static const struct ta_young_record *current_of_value(ta_word word) {
  const struct ta_young_record *record = current_holding((const void *)word);
  return record != NULL && (ta_word)Val_hp(record->block) == word ? record : NULL;
}

const ta_word *ta_young_block_holding(const void *address) {
  const struct ta_young_record *record = current_holding(address);
  return record == NULL ? NULL : record->block;
}

void ta_young_check_value(ta_word word, uintptr_t suspect) {
  const struct ta_young_record *record = current_of_value(word);
  if (record != NULL)
    check(record, suspect);
}

void ta_young_check_result(ta_word word) {
  const struct ta_young_record *record = current_of_value(word);
  if (record != NULL)
    ta_check_filled(record->block, record->born);
}

static inline ta_word *copy_of(const struct ta_young_record *record) {
  return record->promoted ? ta_major_block_of_value(record->block[1]) : NULL;
}

/* Copies each promoted block's birthplace to the history. The runtime marks a promoted block with a
 * header of 0, and puts the address of the copy in its first field. */
static void hand_over(void *argument) {
  struct pass *pass = argument;
  for (uint64_t next = pass->ring->count; next-- > pass->ring->first_current;) {
    struct ta_young_record *record = ta_young_record_at(pass->ring, next);
    record->promoted = record->block[0] == 0;
    const ta_word *copy = copy_of(record);
    if (copy == NULL || record->born == TA_NO_STACK)
      continue;
    union ta_record *history = ta_history_find(copy);
    history->born = record->born & ((1 << TA_STACK_BITS) - 1);
    history->promoted = false;
    history->padded = record->padded && ta_words(*copy) == record->words;
    /* Only a stub is given a block with TA_UNSET in it. */
    if (record->from_stub && ta_tag(*copy) < No_scan_tag)
      pass->first_left = next;
  }
}

/* Runs the finalisers of the dead young custom blocks before the runtime would, so that we know
 * when one is running. Each block then gets operations without a finaliser, so that the runtime
 * does not run it again. */
static void finalise_dead(void) {
  static const struct custom_operations finalised = {.identifier = "finalised"};
  const struct caml_custom_table *table = ta_custom_table();
  for (const struct caml_custom_elt *entry = table->base; entry < table->ptr; entry++) {
    ta_word *block = (ta_word *)entry->block - 1;
    if (ta_area_holds(block) && *block != 0) {
      ta_run_finaliser(block);
      block[1] = (ta_word)&finalised;
    }
  }
}

void ta_young_after_promotion(void) {
  struct ta_young_ring *ring = own_ring();
  struct pass pass = {ring, ring->count};
  ta_memcheck_bypass(hand_over, &pass);
  for (ring->first_current = pass.first_left; ring->first_current < ring->count;
       ring->first_current++) {
    const struct ta_young_record *record = ta_young_record_at(ring, ring->first_current);
    ta_word *copy = record->from_stub ? copy_of(record) : NULL;
    if (copy != NULL)
      ta_check_filled(copy, record->born);
  }
  finalise_dead();
}

void ta_young_after_minor(void) {
  ta_area_advance();
  ta_barrier_after_minor();
  ta_inline_after_minor();
}
