/* Looking at one block, and walking over all of them. */
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"

#include <inttypes.h>

static void report_overflow(const ta_word *block, const ta_word *damage, const char *part,
                            uintptr_t suspect) {
  const struct ta_story story = ta_story_of(block);
  const uintptr_t maker = story.promoted ? 0 : ta_code_c_culprit_at(story.born);
  ta_found((struct ta_finding){.fault = TA_OVERFLOW,
                               .address = damage,
                               .story = story,
                               .culprit = suspect != 0 ? suspect : maker,
                               .inferred = suspect == 0},
           "%s was overwritten: %p holds %#" PRIxPTR, part, (const void *)damage, *damage);
}

void ta_check_bounds(ta_word *block, size_t words, size_t zone_words, bool padded,
                     uintptr_t suspect) {
  const ta_word *damage = zone_words == 0 ? NULL : ta_zone_damage(block + words, zone_words);
  if (damage != NULL) {
    report_overflow(block, damage, "the red zone after the block", suspect);
    ta_zone_write(block + words, zone_words, TA_WHITE);
  }
  if (padded && ta_tag(*block) == String_tag && ta_words(*block) == words &&
      (damage = ta_padding_damage(block, words)) != NULL)
    report_overflow(block, damage, "the padding after the string's last byte", suspect);
}

static bool has_its_zone(const union ta_record *zone, size_t words) {
  return zone != NULL && zone->state == TA_ZONE && zone->block_words == words;
}

/* The record has only the low bits of the size of a zone that truncation has made very large. */
static size_t zone_size(const ta_word *block, size_t words, const union ta_record *zone) {
  if (!zone->huge_zone)
    return zone->zone_words;
  const size_t claimed_words = ta_words(block[words]);
  const bool plausible = claimed_words % (1 << TA_ZONE_SIZE_BITS) == zone->zone_words &&
                         Is_in_heap(block + words + claimed_words - 1);
  return plausible ? claimed_words : TA_PROMOTED_ZONE_WORDS;
}

size_t ta_major_check_block(ta_word *block, uintptr_t suspect) {
  const size_t words = ta_words(*block);
  const union ta_record *zone = ta_history_find(block + words);
  if (!has_its_zone(zone, words))
    ta_major_bad_header(block, suspect);
  const size_t zone_words = zone_size(block, words, zone);
  const bool padded = ta_history_find(block)->padded;
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_check_bounds(block, words, zone_words, padded, suspect);
  else if (padded)
    ta_check_bounds(block, words, 0, padded, suspect);
  return zone_words;
}

void ta_major_check_guards(ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE)
    ta_quarantine_check(block);
  if (state == TA_LIVE)
    ta_major_check_block(block, 0);
}

void ta_check_filled(ta_word *block, ta_stack born) {
  for (size_t i = 1; ta_tag(*block) < No_scan_tag && i < ta_words(*block); i++) {
    if (block[i] != TA_UNSET)
      continue;
    ta_found((struct ta_finding){.fault = TA_UNINITIALISED_FIELD,
                                 .address = block + i,
                                 .culprit = ta_code_c_culprit_at(born)},
             "field %zu was never set, and the block is now in use", i - 1);
    block[i] = Val_unit;
  }
}

bool ta_major_chunks_are_sound(void) {
  intnat chunks = 0;
  size_t words = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    if (++chunks > Caml_state->stat_heap_chunks || !Is_in_heap(chunk))
      return false;
    words += ta_chunk_words(chunk);
  }
  return chunks == Caml_state->stat_heap_chunks && words == (size_t)Caml_state->stat_heap_wsz;
}

void ta_major_walk(void (*visit)(ta_word *block)) {
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const ta_word *end = (ta_word *)chunk + ta_chunk_words(chunk);
    for (ta_word *block = (ta_word *)chunk;
         block < end && ta_words(*block) <= (size_t)(end - block); block += ta_words(*block))
      visit(block);
  }
}

size_t ta_first_value_word(const ta_word *block) {
  if (ta_tag(*block) != Closure_tag || ta_words(*block) <= 2)
    return 1;
  return 1 + Start_env_closinfo(Closinfo_val(Val_hp(block)));
}

bool ta_major_is_scanned(const ta_word *block) {
  const bool dead = ta_colour(*block) == TA_WHITE && caml_gc_phase == Phase_sweep &&
                    (const char *)block >= caml_gc_sweep_hp;
  return ta_tag(*block) < No_scan_tag && !dead && ta_history_state(block) == TA_LIVE;
}

ta_word *ta_major_block_of_value(ta_word word) {
  if (word % sizeof word != 0 || word == 0)
    return NULL;
  return ta_history_state((ta_word *)word - 1) == TA_LIVE ? (ta_word *)word - 1 : NULL;
}
