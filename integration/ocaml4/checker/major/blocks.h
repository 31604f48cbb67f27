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

/* Whether a red zone has to be searched for damage. Valgrind traps each write to one, but a process
 * that goes on from that needs the zone's header back, because the collector steps over it. */
static inline bool ta_major_zone_is_in_doubt(const ta_word *zone, size_t words) {
  return ta_memcheck_mode == TA_MEMCHECK_OFF || !ta_is_filler_of(*zone, words);
}

/* The size of a live block's red zone if its guards are plainly intact, or 0 if
 * ta_major_check_block has to look closer. It only reads, so it may run under
 * ta_memcheck_bypass. */
static inline size_t ta_major_intact_zone(const ta_word *block, const union ta_record *record) {
  const size_t words = ta_words(*block);
  const union ta_record *zone = ta_major_zone_record(block, words);
  if (zone == NULL || zone->huge_zone)
    return 0;
  const bool damaged =
      (ta_major_zone_is_in_doubt(block + words, zone->zone_words) &&
       ta_zone_damage(block + words, zone->zone_words) != NULL) ||
      (record->padded && ta_tag(*block) == String_tag && ta_padding_damage(block, words) != NULL);
  return damaged ? 0 : zone->zone_words;
}

/* Checks the guards of each live block, and the poison of each quarantined one. The caller has made
 * sure of ta_major_chunks_are_sound. */
void ta_major_check_guards(void);

/* Whether the list of chunks agrees with the runtime's totals, and so is safe to follow. */
bool ta_major_chunks_are_sound(void);

#endif
