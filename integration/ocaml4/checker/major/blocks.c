#include "integration/ocaml4/checker/major/blocks.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/violation.h"
#include "integration/common/family.h"

/* The size of a block's red zone. Obj.truncate can make a zone too large for its record, which
 * then has only the low bits. The zone's header is used instead, if it agrees with those bits. */
static size_t zone_size(const ta_word *block, size_t words, const union ta_record *zone) {
  if (!zone->huge_zone)
    return zone->zone_words;
  const size_t claimed_words = ta_words(block[words]);
  const bool plausible = claimed_words % (1 << TA_ZONE_SIZE_BITS) == zone->zone_words &&
                         Is_in_heap(block + words + claimed_words - 1);
  return plausible ? claimed_words : TA_PROMOTED_ZONE_WORDS;
}

TA_COLD static size_t check_closely(ta_word *block, uintptr_t suspect) {
  const size_t words = ta_words(*block);
  const union ta_record *zone = ta_major_zone_record(block, words);
  if (zone == NULL)
    ta_major_bad_header(block, suspect);
  const size_t zone_words = zone_size(block, words, zone);
  ta_check_bounds(block, words,
                  ta_major_zone_is_in_doubt(block + words, zone_words) ? zone_words : 0,
                  ta_history_find(block)->padded, suspect);
  return zone_words;
}

size_t ta_major_check_block(ta_word *block, uintptr_t suspect) {
  const size_t zone_words = ta_major_intact_zone(block, ta_history_find(block));
  return zone_words != 0 ? zone_words : check_closely(block, suspect);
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

bool ta_major_holds(const void *address) {
  return Is_in_heap(address) != 0;
}

void ta_major_each_range(void (*visit)(const void *start, const void *end)) {
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk))
    visit(chunk, chunk + Chunk_size(chunk));
}

size_t ta_major_words(void) {
  return (size_t)Caml_state->stat_heap_wsz;
}

size_t ta_major_used_words(void) {
  return ta_major_words() - caml_fl_cur_wsz;
}

/* Skips the rest of a chunk at a header whose size overruns it, so that it is safe on a corrupt
 * heap. */
static inline void walk(void (*visit)(ta_word *block)) {
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const ta_word *end = (ta_word *)chunk + ta_chunk_words(chunk);
    for (ta_word *block = (ta_word *)chunk;
         block < end && ta_words(*block) <= (size_t)(end - block); block += ta_words(*block))
      visit(block);
  }
}

bool ta_major_walk(void (*visit)(ta_word *block)) {
  const bool sound = ta_major_chunks_are_sound();
  if (sound)
    walk(visit);
  return sound;
}

static void check_guards(ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE)
    ta_quarantine_check(block);
  if (state == TA_LIVE)
    ta_major_check_block(block, 0);
}

static bool in_doubt;

static void glance_at(ta_word *block) {
  if (ta_history_state(block) == TA_LIVE)
    in_doubt |= ta_major_intact_zone(block, ta_history_find(block)) == 0;
}

static void glance_at_all(void *unused) {
  (void)unused;
  walk(glance_at);
}

/* Under Valgrind there is no poison to check. So a quick pass on the real processor looks for
 * any damage, and the slow walk that can report runs only if there is some. */
void ta_major_check_guards(void) {
  in_doubt = ta_memcheck_mode == TA_MEMCHECK_OFF;
  if (!in_doubt)
    ta_memcheck_bypass(glance_at_all, NULL);
  if (in_doubt)
    walk(check_guards);
}

bool ta_major_is_scanned(const ta_word *block) {
  const bool dead = ta_colour(*block) == TA_WHITE && caml_gc_phase == Phase_sweep &&
                    (const char *)block >= caml_gc_sweep_hp;
  return ta_tag(*block) < No_scan_tag && !dead && ta_history_state(block) == TA_LIVE;
}
