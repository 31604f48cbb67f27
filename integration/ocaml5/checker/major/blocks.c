#include "integration/ocaml5/checker/major/blocks.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/violation.h"

size_t ta_major_check_block(ta_word *block, uintptr_t suspect) {
  const union ta_record *record = ta_history_find(block);
  /* If two domains promote the same continuation at once, the one that loses the race turns its
   * copy into an abstract block, but of one field instead of two. Put the size right. */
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

/* A continuation's fields are not values: they point to fibers, which the collector scans as
 * stacks. */
bool ta_major_is_scanned(const ta_word *block) {
  return ta_history_state(block) == TA_LIVE && ta_tag(*block) < No_scan_tag &&
         ta_tag(*block) != Cont_tag;
}
