/* Checks single blocks of OCaml 4's major heap, and walks over all of them. blocks.c also defines
 * most of integration/common/checker/host_major.h. A block's guards are its red zone and, for a
 * string, its padding. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_BLOCKS_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_BLOCKS_H

#include "alloc/block.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stddef.h>

/* The record of the red zone after a block of `words`, or NULL if that is not its size. */
static inline const union ta_record *ta_major_zone_record(const ta_word *block, size_t words) {
  const union ta_record *zone = ta_history_find(block + words);
  return zone != NULL && zone->state == TA_ZONE && zone->block_words == words ? zone : NULL;
}

/* The size of a live block's red zone if its guards are plainly intact, or 0 if
 * ta_major_check_block has to look closer. It only reads, so it may run under
 * ta_memcheck_bypass. */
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

/* Checks the guards of each live block, and the poison of each quarantined one. The caller has made
 * sure of ta_major_chunks_are_sound. */
void ta_major_check_guards(void);

/* Whether the list of chunks agrees with the runtime's totals, and so is safe to follow. */
bool ta_major_chunks_are_sound(void);

#endif
