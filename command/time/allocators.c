#include "command/time/allocators.h"

#include "command/base/json.h"

enum { SHOWN = 20 };

enum { WORDS, MAJOR_WORDS, PROMOTED_WORDS, SAMPLES };

/* The factor that makes the sampled words add up to the runtime's exact total. It is at most 2:
 * samples that have missed most of the allocation say too little about the rest. */
static double scale(uint64_t words, uint64_t sampled_words) {
  return words / 2 >= sampled_words ? 2 : (double)words / (double)sampled_words;
}

void ta_allocators_add(struct ta_allocators *allocators, const struct ta_record *record) {
  uint64_t young_words = 0, major_words = 0, promoted_words = 0;
  for (size_t i = 0; i < TA_DOMAINS; i++) {
    young_words += record->domains[i].counts[TA_MINOR_WORDS];
    major_words += record->domains[i].counts[TA_MAJOR_WORDS];
    promoted_words += record->domains[i].counts[TA_PROMOTED_WORDS];
  }
  major_words = ta_excess(major_words, promoted_words);
  allocators->allocated_words += (double)young_words + (double)major_words;
  allocators->promoted_words += (double)promoted_words;
  const double young_scale = scale(young_words, record->sampled_young_words);
  const double major_scale = scale(major_words, record->sampled_major_words);
  for (const struct ta_site *site = record->sites; site < record->sites + TA_SITES; site++) {
    double *const sums =
        site->samples == 0 ? NULL : ta_spots_sums(&allocators->spots, record, site, NULL);
    if (sums == NULL)
      continue;
    sums[SAMPLES] += (double)site->samples;
    sums[MAJOR_WORDS] += (double)site->major_words * major_scale;
    sums[PROMOTED_WORDS] += (double)site->promoted_words * young_scale;
    sums[WORDS] +=
        (double)site->young_words * young_scale + (double)site->major_words * major_scale;
  }
}

json_t *ta_allocators_describe(struct ta_allocators *allocators) {
  struct ta_spots *const spots = &allocators->spots;
  ta_spots_rank(spots, WORDS);
  json_t *const list = json_array();
  for (size_t i = 0; i < spots->merged_count && i < SHOWN && spots->merged[i].sums[WORDS] > 0;
       i++) {
    const double *const sums = spots->merged[i].sums, all_words = allocators->allocated_words;
    json_t *const row = ta_spot_describe(&spots->merged[i]);
    json_object_update_new(
        row, json_pack("{so sf so so}", "words", ta_json_whole(sums[WORDS]), "share",
                       sums[WORDS] < all_words ? sums[WORDS] / all_words : 1.0, "major_words",
                       ta_json_whole(sums[MAJOR_WORDS]), "samples", ta_json_whole(sums[SAMPLES])));
    json_array_append_new(list, row);
  }
  return list;
}

/* Samples that explain little of what was promoted blame nobody. On OCaml 5 they miss the blocks
 * that one domain promotes for another. */
json_t *ta_allocators_culprits(struct ta_allocators *allocators, enum ta_cause cause) {
  struct ta_spots *const spots = &allocators->spots;
  if (cause != TA_BY_PROMOTION)
    return ta_spots_culprits(spots, MAJOR_WORDS, NULL);
  json_t *const culprits = ta_spots_culprits(spots, PROMOTED_WORDS, NULL);
  double seen_words = 0;
  for (size_t i = 0; i < spots->merged_count; i++)
    seen_words += spots->merged[i].sums[PROMOTED_WORDS];
  if (seen_words < allocators->promoted_words / 4)
    json_array_clear(culprits);
  return culprits;
}
