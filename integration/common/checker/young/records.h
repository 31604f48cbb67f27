/* The records of one domain's young blocks, for blocks.c and story.c. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_RECORDS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_RECORDS_H

#include "alloc/block.h"
#include "checker/stacks.h"
#include "integration/common/checker/old.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ta_young_record {
  ta_word *block;
  ta_stack born;
  uint16_t words;
  uint8_t tag;
  bool has_zone : 1, padded : 1, from_stub : 1, promoted : 1;
};

/* A ring of one domain's records, which are numbered from 0 to `count`. Those from
 * `first_current` on describe blocks that are in the minor heap now, in descending order of
 * address; earlier ones are kept for reports. It is aligned so that no two domains write to one
 * cache line. */
struct ta_young_ring {
  _Alignas(64) struct ta_young_record *records;
  size_t capacity;
  uint64_t count, first_current;
};

extern struct ta_young_ring ta_young_rings[TA_MOST_DOMAINS];

static inline struct ta_young_record *ta_young_record_at(const struct ta_young_ring *ring,
                                                         uint64_t number) {
  return &ring->records[number & (ring->capacity - 1)];
}

/* Whether `address` is in the block or its red zone. */
static inline bool ta_young_record_covers(const struct ta_young_record *record,
                                          const void *address) {
  const ta_word *end = record->block + record->words + (record->has_zone ? TA_C_ZONE_WORDS : 0);
  return address >= (const void *)record->block && address < (const void *)end;
}

#endif
