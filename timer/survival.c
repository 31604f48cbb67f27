#include "timer/survival.h"

#include "timer/recorder.h"
#include "timer/sites.h"

#include <stddef.h>

/* Both families of OCaml agree on these. */
enum { WOSIZE_SHIFT = 10, LARGEST_YOUNG_WOSIZE = 256 };

enum { MOST_FOLLOWED = 32 };

/* Each band of ages is read in runs of words, at random places. The first collections are read more
 * densely, so that a short run has enough. */
enum { RUN_WORDS = 16, EARLY_MINORS = 32, EARLY_WORDS_PER_RUN = 1 << 13, WORDS_PER_RUN = 1 << 17 };

static struct domain {
  _Alignas(64) const uintptr_t *youngest;
  uint64_t used_words; /* 0 if this collection's ages are not to be read */
  uint64_t minors;
  size_t count;
  struct followed {
    const uintptr_t *top;                      /* the block's end */
    uint64_t sizes[LARGEST_YOUNG_WOSIZE / 64]; /* bit n: its wosize may be n + 1 */
    struct ta_site *site;
    uint64_t words;
  } followed[MOST_FOLLOWED];
} domains[TA_DOMAINS];

void ta_survival_follow(unsigned domain, struct ta_site *site, const void *top, uint64_t words) {
  struct domain *const own = &domains[domain];
  if (site != NULL && own->count < MOST_FOLLOWED)
    own->followed[own->count++] = (struct followed){top, .site = site, .words = words};
}

/* The block's header gives just the size that reaches its end. An integer in a field may do so too,
 * so all such words are noted. Only a real header can turn to zero in the collection. */
static void note_sizes(struct followed *block, const uintptr_t *youngest) {
  const uintptr_t *const top = block->top;
  const uintptr_t most = ta_least(LARGEST_YOUNG_WOSIZE, (uintptr_t)(top - youngest) - 1);
#pragma GCC unroll 8
  for (uintptr_t wosize = 1; wosize <= most; wosize++)
    if (__builtin_expect(*(top - wosize - 1) >> WOSIZE_SHIFT == wosize, 0))
      block->sizes[(wosize - 1) / 64] |= UINT64_C(1) << (wosize - 1) % 64;
}

static bool has_survived(const struct followed *block) {
  for (size_t i = 0; i < LARGEST_YOUNG_WOSIZE / 64; i++)
    for (uint64_t bits = block->sizes[i]; bits != 0; bits &= bits - 1)
      if (*(block->top - 64 * i - __builtin_ctzll(bits) - 2) == 0)
        return true;
  return false;
}

void ta_survival_before_minor(unsigned domain, const void *youngest, const void *end,
                              uint64_t capacity_words) {
  struct domain *const own = &domains[domain];
  const uint64_t used_words = (uint64_t)((const uintptr_t *)end - (const uintptr_t *)youngest);
  own->youngest = youngest;
  own->used_words = 4 * used_words >= 3 * capacity_words ? used_words : 0;
  /* While one domain does the slice that gave a sample, another often fills its minor heap. The
   * block then survives only because it has just been made, so the youngest are not believed. */
  for (struct followed *each = own->followed; each < own->followed + own->count; each++)
    if ((const void *)each->top <= end && each->top > own->youngest + (used_words >> 4))
      note_sizes(each, youngest);
}

/* No field of a block that the collector scans is zero, so only a string or a float can look like
 * this by chance. */
static bool is_forwarded(const volatile uintptr_t *header) {
  return header[0] == 0 && header[1] % sizeof(uintptr_t) == 0 && header[1] >> 16 != 0 &&
         header[1] >> 48 == 0;
}

/* An estimate of the promoted blocks among `words`, which are more than RUN_WORDS. */
static uint64_t survivors_in(const uintptr_t *start, uint64_t words, uint64_t runs) {
  uint64_t found = 0;
  for (uint64_t run = 0; run < runs; run++) {
    const uintptr_t *const first = start + ta_random_below(words - RUN_WORDS);
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_WORDS; i++)
      if (is_forwarded(first + i))
        found++;
  }
  return found == 0 ? 0 : found * words / (runs * RUN_WORDS);
}

static void read_ages(struct domain *domain, uint64_t *counts) {
  const uint64_t words_per_run =
      domain->minors++ < EARLY_MINORS ? EARLY_WORDS_PER_RUN : WORDS_PER_RUN;
  const uint64_t runs = 1 + domain->used_words / words_per_run;
  for (unsigned band = 0; band < TA_AGE_BANDS; band++) {
    const uint64_t to = domain->used_words >> band, from = band + 1 < TA_AGE_BANDS ? to / 2 : 0;
    if (to - from > RUN_WORDS)
      counts[TA_SURVIVORS + band] += survivors_in(domain->youngest + from, to - from, runs);
  }
}

void ta_survival_after_minor(unsigned domain) {
  struct domain *const own = &domains[domain];
  if (own->youngest == NULL)
    return;
  for (struct followed *each = own->followed; each < own->followed + own->count; each++)
    if (has_survived(each))
      ta_add_to(&each->site->promoted_words, each->words);
  if (own->used_words != 0)
    read_ages(own, ta_record->domains[domain].counts);
  own->count = 0;
  own->youngest = NULL;
}

void ta_survival_forget(void) {
  for (struct domain *domain = domains; domain < domains + TA_DOMAINS; domain++)
    if (domain->count != 0)
      domain->count = 0;
}
