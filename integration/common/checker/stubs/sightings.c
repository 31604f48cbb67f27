#include "integration/common/checker/stubs/sightings.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <stdatomic.h>

/* A few places in each entry are left for what ta_sightings_add brings. */
enum { CALLS = 1 << 14, FIELDS = 6, DEPTH = 2, AT_START = TA_SIGHTINGS_PER_CALL - 8 };

/* A ring with no lock. An entry may be read while another domain writes it, which at worst blames
 * the wrong stub. */
static void *_Atomic ring;
static atomic_uint_fast64_t latest;

static struct ta_sightings *entry_of(uint64_t name) {
  struct ta_sightings *entries = ta_pages_once(&ring, CALLS * sizeof *entries);
  return &entries[name % CALLS];
}

/* The block that `word` seems to point to, if all of that can be read; or NULL. */
static const ta_word *block_of(ta_word word) {
  const ta_word *block = (const ta_word *)word - 1;
  if (word % sizeof word != 0 || !ta_area_holds(block))
    return ta_major_block_of_value(word);
  return !ta_area_is_spent(block) && ta_words(*block) <= Whsize_wosize(Max_young_wosize) &&
                 !ta_area_is_spent(block + ta_words(*block) - 1)
             ? block
             : NULL;
}

static void add(struct ta_sightings *entry, ta_word word, struct ta_sighting sighting,
                size_t room) {
  const uint32_t count = entry->count;
  const ta_word *block = sighting.owned ? NULL : block_of(word);
  if (count >= room || (block == NULL && !sighting.owned))
    return;
  sighting.tag = block == NULL ? 0 : (uint8_t)ta_tag(*block);
  entry->words[count] = word;
  entry->of[count] = sighting;
  entry->count = count + 1;
}

static void add_contents(struct ta_sightings *entry, size_t index) {
  struct ta_sighting inner = entry->of[index];
  const ta_word *block = inner.owned ? NULL : block_of(entry->words[index]);
  if (block == NULL || inner.depth++ == DEPTH)
    return;
  inner.owned = inner.tag == Custom_tag;
  if (inner.owned && ta_words(*block) > 2)
    add(entry, block[2], inner, AT_START);
  for (size_t i = 1; inner.tag < Lazy_tag && i < ta_words(*block) && i <= FIELDS; i++)
    add(entry, block[i], inner, AT_START);
}

uint64_t ta_sightings_start(uintptr_t function, uintptr_t caller, const ta_word *arguments,
                            size_t count) {
  const uint64_t name = ++latest;
  struct ta_sightings *entry = entry_of(name);
  entry->name = name;
  entry->function = function;
  entry->caller = caller;
  entry->collection = ta_history_latest();
  entry->count = 0;
  entry->is_finaliser = ta_collector.finaliser != 0;
  for (size_t i = 0; i < count; i++)
    add(entry, arguments[i], (struct ta_sighting){.place = TA_IN_ARGUMENT, .number = (uint8_t)i},
        AT_START);
  for (size_t i = 0; i < entry->count; i++)
    add_contents(entry, i);
  return name;
}

const struct ta_sightings *ta_sightings_named(uint64_t name) {
  return name != 0 && entry_of(name)->name == name ? entry_of(name) : NULL;
}

bool ta_sightings_have_room(uint64_t name) {
  const struct ta_sightings *entry = ta_sightings_named(name);
  return entry != NULL && entry->count < TA_SIGHTINGS_PER_CALL;
}

void ta_sightings_add(uint64_t name, ta_word word, bool through_pointer) {
  if (Is_long(word) || !ta_sightings_have_room(name))
    return;
  struct ta_sightings *entry = entry_of(name);
  ta_memcheck_mute();
  size_t i = 0;
  while (i < entry->count && entry->words[i] != word)
    i++;
  if (i == entry->count)
    add(entry, word, (struct ta_sighting){.place = TA_IN_ANY_OF_THEM, .depth = through_pointer},
        TA_SIGHTINGS_PER_CALL);
  ta_memcheck_unmute();
}

void ta_sightings_root(uint64_t name, ta_word word) {
  if (ta_sightings_named(name) == NULL)
    return;
  struct ta_sightings *entry = entry_of(name);
  for (size_t i = 0; i < entry->count; i++)
    entry->of[i].rooted |= entry->words[i] == word;
}

const struct ta_sightings *ta_sightings_of_age(uint64_t age) {
  const uint64_t count = latest;
  return age <= count && age <= CALLS ? entry_of(count + 1 - age) : NULL;
}
