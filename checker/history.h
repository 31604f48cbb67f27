/* The history of each major block: where it was allocated, and which collection freed or moved it.
 *
 * The table shadows the heap with one record for each two words, so a look-up is a few loads. A
 * block and its red zone have at least two words each, and so a record each, at their headers.
 * Records outlive their blocks until the place is used again. Threads may record different blocks
 * at once; collections are added while all others are stopped.
 */
#ifndef TREEALLOC_CHECKER_HISTORY_H
#define TREEALLOC_CHECKER_HISTORY_H

#include "alloc/block.h"
#include "checker/stacks.h"

#include <string.h>

enum ta_state_of_block {
  TA_UNKNOWN,
  TA_LIVE,
  TA_IN_QUARANTINE,
  TA_REUSABLE, /* dead, and out of the quarantine */
  TA_MOVED,
  TA_ZONE,     /* the red zone of a live block */
  TA_OLD_ZONE, /* the red zone of a dead block, kept because it gives that block's size */
};

enum { TA_COLLECTION_BITS = 24, TA_ZONE_SIZE_BITS = 20 };

union ta_record {
  struct {
    uint64_t state : 3;
    uint64_t odd : 1;      /* the header is the second of this record's two words */
    uint64_t padded : 1;   /* a string whose padding was written by the runtime */
    uint64_t suspect : 1;  /* held a dangling naked pointer when last looked at */
    uint64_t promoted : 1; /* `born` is the stack of the minor collection that promoted it */
    uint64_t tag : 8;
    uint64_t born : TA_STACK_BITS;
    uint64_t died : TA_COLLECTION_BITS;
    uint64_t spare : 5; /* named, so that a whole record is written without being read */
  };
  struct {
    uint64_t zone_state : 3; /* the same bits as `state` and `odd` */
    uint64_t zone_odd : 1;
    uint64_t block_words : 39;
    uint64_t huge_zone : 1;
    uint64_t zone_words : TA_ZONE_SIZE_BITS; /* only the low bits */
  };
};

/* A collection, as a report tells of it. */
struct ta_collection {
  const char *kind;
  uint64_t number; /* among those of its kind */
  ta_stack stack;
  bool forced;   /* by --stress */
  uint32_t name; /* ta_history_add_collection sets it */
};

/* What is known of a block, for a report. */
struct ta_story {
  const ta_word *block; /* its header, or NULL if nothing is known */
  size_t words;         /* 0 if forgotten */
  unsigned tag;
  bool young, promoted;
  ta_stack born;
  const char *fate; /* "freed", "moved", or NULL while it lives */
  struct ta_collection collection;
};

static inline bool ta_story_was_moved(const struct ta_story *story) {
  return story->fate != NULL && strcmp(story->fate, "moved") == 0;
}

enum { TA_CELL_LOG = 4, TA_SHADOW_LEAF_LOG = 24, TA_ADDRESS_LOG = 47 };

/* The table has two levels. This is the top one: for each 16 MiB of addresses, a leaf of
 * records, or NULL. Only the pages that are used cost memory. */
extern void *_Atomic *ta_shadow;

void ta_history_start(void);

/* The place of the record that covers `word`, or NULL if no block was ever recorded near it. */
static inline union ta_record *ta_history_cell(const ta_word *word) {
  const uintptr_t address = (uintptr_t)word;
  union ta_record *leaf =
      address >> TA_ADDRESS_LOG == 0 ? ta_shadow[address >> TA_SHADOW_LEAF_LOG] : NULL;
  return leaf == NULL ? NULL : &leaf[address % (1 << TA_SHADOW_LEAF_LOG) >> TA_CELL_LOG];
}

static inline bool ta_is_odd_word(const ta_word *word) {
  return (uintptr_t)word / sizeof *word % 2 != 0;
}

/* The record of the header at `block`, or NULL if it has none. */
static inline union ta_record *ta_history_find(const ta_word *block) {
  union ta_record *record = ta_history_cell(block);
  return record != NULL && record->state != TA_UNKNOWN && record->odd == ta_is_odd_word(block)
             ? record
             : NULL;
}

static inline enum ta_state_of_block ta_history_state(const ta_word *block) {
  const union ta_record *record = ta_history_find(block);
  return record == NULL ? TA_UNKNOWN : (enum ta_state_of_block)record->state;
}

/* Allocates the missing leaf for `word`, and returns the place of its record. */
__attribute__((cold)) union ta_record *ta_history_new_cell(const ta_word *word);

static inline union ta_record *ta_history_make_cell(const ta_word *word) {
  union ta_record *cell = ta_history_cell(word);
  return cell != NULL ? cell : ta_history_new_cell(word);
}

/* Records a live block and the red zone after it. */
static inline union ta_record *ta_history_begin(const ta_word *block, size_t words,
                                                size_t zone_words, unsigned tag, ta_stack born) {
  *ta_history_make_cell(block + words) =
      (union ta_record){.zone_state = TA_ZONE,
                        .zone_odd = ta_is_odd_word(block + words),
                        .block_words = words & ((UINT64_C(1) << 39) - 1),
                        .huge_zone = zone_words >> TA_ZONE_SIZE_BITS != 0,
                        .zone_words = zone_words & ((1 << TA_ZONE_SIZE_BITS) - 1)};
  union ta_record *record = ta_history_make_cell(block);
  *record = (union ta_record){.state = TA_LIVE,
                              .odd = ta_is_odd_word(block),
                              .tag = tag & TA_TAG_MASK,
                              .born = born & ((1 << TA_STACK_BITS) - 1)};
  return record;
}

/* Records that the latest collection took a live block of `words` to `state`. */
void ta_history_end(const ta_word *block, size_t words, enum ta_state_of_block state);

/* Removes the records of a live block that is about to be recorded anew. */
void ta_history_erase(const ta_word *block, size_t words);

/* The nearest live block at or below `address`, within `most_words`, or NULL. */
const ta_word *ta_history_live_below(const void *address, size_t most_words);

/* The block that holds or last held `address`, in its fields or its red zone. Slow. */
struct ta_story ta_history_story(const void *address);

/* Collections are known by a small number, their name, so that a record can hold one. The first
 * function notes a collection, the second gives the name of the latest, and the third looks a
 * name up. Only the latest 65,536 are remembered; an older one has a NULL `kind`. */
void ta_history_add_collection(struct ta_collection collection);
uint32_t ta_history_latest(void);
struct ta_collection ta_history_collection(uint32_t name);

#endif
