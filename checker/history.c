#include "checker/history.h"

#include "checker/memory.h"

#include <sys/mman.h>

enum {
  COLLECTIONS = 1 << 16,
  /* How far ta_history_story searches for a block's header and for its red zone. */
  SEARCH_WORDS = 1 << 27,
};

_Static_assert(sizeof(union ta_record) == sizeof(uint64_t), "the table is half the heap's size");

void *_Atomic *ta_shadow;
static struct ta_collection *collections;
static uint32_t latest_collection;

void ta_history_start(void) {
  ta_shadow = ta_pages(sizeof(void *) << (TA_ADDRESS_LOG - TA_SHADOW_LEAF_LOG));
  collections = ta_pages(COLLECTIONS * sizeof *collections);
}

/* The table is read at scattered places, so huge pages save many TLB misses. They are not used
 * for the first leaf, because a small heap would not fill one. */
union ta_record *ta_history_new_cell(const ta_word *word) {
  enum { LEAF_BYTES = sizeof(union ta_record) << (TA_SHADOW_LEAF_LOG - TA_CELL_LOG) };
  static _Atomic unsigned leaves;
  void *_Atomic *leaf = &ta_shadow[(uintptr_t)word >> TA_SHADOW_LEAF_LOG];
  ta_pages_once(leaf, LEAF_BYTES);
  if (leaves++ != 0)
    madvise(*leaf, LEAF_BYTES, MADV_HUGEPAGE);
  return ta_history_cell(word);
}

void ta_history_end(const ta_word *block, size_t words, enum ta_state_of_block state) {
  union ta_record *record = ta_history_make_cell(block);
  record->state = state & 7;
  record->died = latest_collection & ((1 << TA_COLLECTION_BITS) - 1);
  ta_history_make_cell(block + words)->state = TA_OLD_ZONE;
}

void ta_history_erase(const ta_word *block, size_t words) {
  ta_history_make_cell(block)->state = ta_history_make_cell(block + words)->state = TA_UNKNOWN;
}

static const ta_word *word_of(const void *address) {
  return (const ta_word *)((uintptr_t)address & -sizeof(ta_word));
}

/* The nearest header at or below `word` whose state is in the set `states`. */
static const ta_word *search_down(const ta_word *word, size_t most_words, unsigned states) {
  for (; most_words > 0 && word != NULL; most_words--, word--) {
    if (ta_history_cell(word) == NULL) {
      const size_t skipped = (uintptr_t)word % (1 << TA_SHADOW_LEAF_LOG) / sizeof *word;
      if (skipped >= most_words || (uintptr_t)word >> TA_SHADOW_LEAF_LOG == 0)
        break;
      word -= skipped;
      most_words -= skipped;
    } else if ((states >> ta_history_state(word) & 1) != 0) {
      return word;
    }
  }
  return NULL;
}

const ta_word *ta_history_live_below(const void *address, size_t most_words) {
  return search_down(word_of(address), most_words, 1U << TA_LIVE);
}

/* The red zone whose record gives `block` as the block before it, or NULL. */
static const ta_word *zone_of(const ta_word *block, enum ta_state_of_block zone_state) {
  for (size_t words = TA_MIN_HOLE_WORDS; words < SEARCH_WORDS; words++) {
    const union ta_record *record = ta_history_find(block + words);
    if (record != NULL && record->state == zone_state && record->block_words == words)
      return block + words;
    if (record != NULL && (record->state == TA_LIVE || record->state == TA_IN_QUARANTINE))
      break;
  }
  return NULL;
}

static struct ta_story story_among(const ta_word *word, unsigned states) {
  const ta_word *block = search_down(word, SEARCH_WORDS, states);
  if (block == NULL)
    return (struct ta_story){0};
  const union ta_record *record = ta_history_find(block);
  const ta_word *zone = zone_of(block, record->state == TA_LIVE ? TA_ZONE : TA_OLD_ZONE);
  if (zone == NULL ? word > block + 1 : word >= zone + ta_history_find(zone)->zone_words)
    return (struct ta_story){0};
  struct ta_story story = {.block = block,
                           .words = zone == NULL ? 0 : (size_t)(zone - block),
                           .tag = record->tag,
                           .promoted = record->promoted,
                           .born = record->born};
  if (record->state != TA_LIVE) {
    story.fate = record->state == TA_MOVED ? "moved" : "freed";
    story.collection = ta_history_collection(record->died);
  }
  return story;
}

struct ta_story ta_history_story(const void *address) {
  /* Records of dead blocks linger inside the newer blocks that reuse their memory. So live and
   * quarantined blocks, whose records are surely current, are searched for first. */
  const struct ta_story story =
      story_among(word_of(address), 1U << TA_LIVE | 1U << TA_IN_QUARANTINE);
  return story.block != NULL ? story
                             : story_among(word_of(address), 1U << TA_REUSABLE | 1U << TA_MOVED);
}

void ta_history_add_collection(struct ta_collection collection) {
  collection.name = ++latest_collection;
  collections[collection.name % COLLECTIONS] = collection;
}

uint32_t ta_history_latest(void) {
  return latest_collection;
}

struct ta_collection ta_history_collection(uint32_t name) {
  const uint32_t age = (latest_collection - name) % (1 << TA_COLLECTION_BITS);
  return age < COLLECTIONS ? collections[name % COLLECTIONS] : (struct ta_collection){0};
}
