/* OCaml 4's major heap under the checker: what its files share, beside
 * integration/common/checker/old.h. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_MAJOR_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_MAJOR_H

#include "integration/common/checker/old.h"
#include "integration/common/checker/violation.h"

/* allocate.c */

/* A block with its zone and record, or NULL. Valgrind is muted, and no collection happens. */
ta_word *ta_major_allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born);

/* Writes the zone and the records of a block whose header is right. */
union ta_record *ta_major_guard(ta_word *block, size_t zone_words, ta_stack born);

/* blocks.c */

/* The record of the red zone after a block of `words`, or NULL if that is not its size. */
static inline const union ta_record *ta_major_zone_record(const ta_word *block, size_t words) {
  const union ta_record *zone = ta_history_find(block + words);
  return zone != NULL && zone->state == TA_ZONE && zone->block_words == words ? zone : NULL;
}

/* What ta_major_check_block would return for a live block, or 0 if that has to look closer. This
 * only reads, so it can bypass Valgrind. */
static inline size_t ta_major_intact_zone(const ta_word *block, const union ta_record *record) {
  const size_t words = ta_words(*block);
  const union ta_record *zone = ta_major_zone_record(block, words);
  if (zone == NULL || zone->huge_zone)
    return 0;
  const size_t canary_words = ta_memcheck_mode == TA_MEMCHECK_OFF ? zone->zone_words : 0;
  const bool damaged =
      (canary_words != 0 && ta_zone_damage(block + words, canary_words) != NULL) ||
      (record->padded && ta_tag(*block) == String_tag && ta_padding_damage(block, words) != NULL);
  return damaged ? 0 : zone->zone_words;
}

/* Checks the guards of each live block, and the poison of each quarantined one. The list of chunks
 * is sound. */
void ta_major_check_guards(void);

/* Whether the list of chunks agrees with the runtime's totals. */
bool ta_major_chunks_are_sound(void);

/* collections.c */

/* ta_collector_leave, after the full check that may be due. */
void ta_major_leave_collector(void);

/* sweep.c */

/* Puts the checker in front of the allocator's functions. A change of policy overwrites them. */
void ta_sweep_interpose(void);

/* quarantine.c */

size_t ta_quarantine_words(void);
void ta_quarantine_before_sweep(void);

/* Finalises and buries the dead blocks from `first`, which is not black, and returns the end of a
 * row of blocks and holes that the allocator is to have either all of or, if `withheld`, none. */
ta_word *ta_quarantine_sort(ta_word *first, const ta_word *limit, bool *withheld);

/* Takes a block out of the quarantine's books. The caller frees it. */
void ta_quarantine_leave(ta_word *block);

#endif
