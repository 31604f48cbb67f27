/* Looking at one block, and walking over all of them. */
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/violation.h"
#include "integration/ocaml5/checker/major/major.h"

size_t ta_major_check_block(ta_word *block, uintptr_t suspect) {
  const union ta_record *record = ta_history_find(block);
  /* Of two domains that promote a continuation at once, the loser shortens its copy. */
  if (record->tag == Cont_tag && *block == ta_header(2, ta_colour(*block), Abstract_tag))
    *block = ta_header(3, ta_colour(*block), Abstract_tag);
  const size_t words = ta_words(*block);
  const union ta_record *zone = ta_history_find(block + words);
  if (zone == NULL || zone->state != TA_ZONE || zone->block_words != words)
    ta_major_bad_header(block, suspect);
  ta_check_bounds(block, words, ta_memcheck_mode == TA_MEMCHECK_OFF ? zone->zone_words : 0,
                  record->padded, suspect);
  return zone->zone_words;
}

/* The fields of a continuation are tagged, and its fiber is scanned as a stack. */
bool ta_major_is_scanned(const ta_word *block) {
  return ta_history_state(block) == TA_LIVE && ta_tag(*block) < No_scan_tag &&
         ta_tag(*block) != Cont_tag;
}

/* It goes by the history, because Valgrind is slow to let a free slot be read. */
static void walk_slots(struct ta_slots slots, void *visit) {
  for (size_t i = 0; i < slots.count; i++) {
    ta_word *block = slots.first + i * slots.slot_words;
    const enum ta_state_of_block state = ta_history_state(block);
    if (state == TA_LIVE && ta_words(*block) > slots.slot_words)
      ta_major_bad_header(block, 0);
    if (state == TA_LIVE || state == TA_IN_QUARANTINE || state == TA_MOVED)
      ((void (*)(ta_word *))visit)(block);
  }
}

bool ta_major_walk(void (*visit)(ta_word *block)) {
  ta_lots_walk(walk_slots, (void *)visit);
  return true;
}
