#include "integration/common/checker/young/story.h"

#include "checker/history.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/records.h"

static const struct ta_young_record *find_record(const void *address, struct ta_stretch stretch) {
  const struct ta_young_ring *ring = &ta_young_rings[ta_area_lane(address)];
  const uint64_t count = ring->count;
  for (uint64_t age = 1; age <= count && age <= ring->capacity; age++) {
    if (!stretch.spent && count - age < ring->first_current)
      break;
    if (ta_young_record_covers(ta_young_record_at(ring, count - age), address))
      return ta_young_record_at(ring, count - age);
  }
  return NULL;
}

/* Finds a block that OCaml code allocated, which has no record, by stepping from header to
 * header. A promoted block's header has been zeroed, so its size comes from the history of its
 * copy. */
static struct ta_story find_by_walking(const void *address, struct ta_stretch stretch) {
  for (const ta_word *block = stretch.first; block < stretch.end;) {
    struct ta_story story = {.words = ta_words(*block), .tag = ta_tag(*block), .fate = "freed"};
    if (*block == 0) {
      const ta_word *copy = (const ta_word *)block[1] - 1;
      if (block[1] == 0 || ta_history_find(copy) == NULL)
        break;
      story = ta_history_story(copy);
      story.fate = "moved";
    }
    if (story.words == 0)
      break;
    if (address < (const void *)(block + story.words))
      return (struct ta_story){
          .block = block, .words = story.words, .tag = story.tag, .fate = story.fate};
    block += story.words;
  }
  return (struct ta_story){0};
}

struct ta_story ta_young_story(const void *address) {
  const struct ta_stretch stretch = ta_area_stretch(address);
  if (address < (const void *)stretch.first)
    return (struct ta_story){0};
  const struct ta_young_record *record = find_record(address, stretch);
  struct ta_story story = record == NULL
                              ? find_by_walking(address, stretch)
                              : (struct ta_story){.block = record->block,
                                                  .words = record->words,
                                                  .tag = record->tag,
                                                  .born = record->born,
                                                  .fate = record->promoted ? "moved" : "freed"};
  /* The record of an inline allocation was made before the block had its tag. */
  if (record != NULL && record->born == TA_NO_STACK)
    story.tag = find_by_walking(record->block, stretch).tag;
  story.young = true;
  if (stretch.spent)
    story.collection = ta_history_collection(stretch.collection);
  else
    story.fate = NULL;
  return story;
}
