#include "integration/common/timer/weak.h"

#include "integration/common/timer/host.h"
#include "timer/recorder.h"

/* A long array is read at about this many places. A census waits until the program has allocated
 * so many words for each step of the last one. */
enum { SLOTS_PER_ARRAY = 64, WORDS_PER_STEP = 256, MOST_WATCHED = 32 };

static struct domain {
  _Alignas(64) value watched[MOST_WATCHED]; /* the picked keys that are still unmarked */
  size_t count;
  uint64_t cycle, picked, fetched;
  uint64_t due_words;
} domains[TA_DOMAINS];

struct census {
  uint64_t keys, key_pairs, steps;
  uint64_t candidates, period; /* one candidate in each `period` is picked */
};

/* When there is no room, every second key is dropped, and later ones are picked as sparsely. */
static void offer(struct domain *domain, struct census *census, value key) {
  if ((census->candidates++ & (census->period - 1)) != 0 || !ta_host_is_unmarked(key))
    return;
  if (domain->count == MOST_WATCHED) {
    domain->count /= 2;
    for (size_t i = 0; i < domain->count; i++)
      domain->watched[i] = domain->watched[2 * i];
    census->period *= 2;
  }
  domain->watched[domain->count++] = key;
}

static void count_keys(struct domain *domain, struct census *census, value array) {
  const mlsize_t wosize = Wosize_val(array), stride = wosize / SLOTS_PER_ARRAY | 1;
  uint64_t keys = 0;
  for (mlsize_t i = CAML_EPHE_FIRST_KEY; i < wosize; i += stride, census->steps++) {
    const value key = Field(array, i);
    if (key == caml_ephe_none || Is_long(key))
      continue;
    keys += stride;
    offer(domain, census, key);
  }
  census->keys += keys;
  census->key_pairs += keys * keys;
  census->steps += 2;
}

void ta_weak_marking_starts(uint64_t cycle) {
  struct domain *const domain = &domains[ta_host_domain()];
  uint64_t *const counts = ta_record->domains[ta_host_domain()].counts;
  counts[TA_WEAK_WATCHED] += domain->picked;
  counts[TA_WEAK_FETCHED] += domain->fetched;
  domain->count = domain->picked = domain->fetched = 0;
  const uint64_t words = counts[TA_MINOR_WORDS] + counts[TA_MAJOR_WORDS];
  if (words < domain->due_words)
    return;
  struct census census = {.period = 1};
  for (size_t list = 0; list < TA_WEAK_LISTS; list++)
    for (value array = ta_host_weak_list(list); array != 0;
         array = Field(array, CAML_EPHE_LINK_OFFSET))
      count_keys(domain, &census, array);
  counts[TA_WEAK_KEYS] = census.keys;
  counts[TA_WEAK_KEY_PAIRS] = census.key_pairs;
  domain->due_words = words + WORDS_PER_STEP * census.steps;
  domain->cycle = cycle;
  domain->picked = domain->count;
}

/* Stops watching the keys that have been marked, and returns their number. */
static size_t drop_marked(struct domain *domain) {
  if (domain->count == 0)
    return 0;
  /* Another domain's marking would look like the program's doing. */
  if (!ta_domain_is_alone())
    domain->picked = domain->fetched = 0;
  if (domain->picked == 0 || ta_host_marking_cycle() != domain->cycle)
    domain->count = 0;
  const size_t before = domain->count;
  for (size_t i = 0; i < domain->count;)
    if (ta_host_is_unmarked(domain->watched[i]))
      i++;
    else
      domain->watched[i] = domain->watched[--domain->count];
  return before - domain->count;
}

void ta_weak_slice_begins(void) {
  struct domain *const domain = &domains[ta_host_domain()];
  const size_t marked = drop_marked(domain);
  domain->fetched += marked;
}

void ta_weak_slice_ends(void) {
  drop_marked(&domains[ta_host_domain()]);
}
