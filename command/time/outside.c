#include "command/time/outside.h"

#include "command/base/json.h"

enum { PEAK_BYTES, HELD_BYTES, TAKEN_BYTES, SAMPLES, SILENT_SAMPLES };

void ta_outside_set(struct ta_outside *outside, const struct ta_record *record, uint64_t end_at) {
  ta_spots_clear(&outside->spots);
  outside->holding = record->outside;
  outside->start_at = record->head.start_at;
  outside->end_at = end_at;
  for (const struct ta_holder *each = record->holders; each < record->holders + TA_HOLDERS;
       each++) {
    double *const sums = each->site.samples == 0
                             ? NULL
                             : ta_spots_sums(&outside->spots, record, &each->site, &each->c_site);
    if (sums == NULL)
      continue;
    sums[PEAK_BYTES] += (double)each->holding.peak_bytes;
    sums[HELD_BYTES] += (double)each->holding.held_bytes;
    sums[TAKEN_BYTES] += (double)each->holding.taken_bytes;
    sums[SAMPLES] += (double)each->site.samples;
    sums[SILENT_SAMPLES] += (double)each->silent_samples;
  }
}

static json_t *holder_figures(const double *sums) {
  return json_pack("{so so so sf}", "peak_bytes", ta_json_whole(sums[PEAK_BYTES]), "held_bytes",
                   ta_json_whole(sums[HELD_BYTES]), "taken_bytes", ta_json_whole(sums[TAKEN_BYTES]),
                   "undeclared_share",
                   sums[SILENT_SAMPLES] < sums[SAMPLES] ? sums[SILENT_SAMPLES] / sums[SAMPLES]
                                                        : 1.0);
}

json_t *ta_outside_finish(struct ta_outside *outside) {
  const struct ta_malloc_sums *const all = &outside->holding;
  const uint64_t life_ns = ta_excess(outside->end_at, outside->start_at);
  json_t *const object =
      json_pack("{so so so so so so}", "peak_bytes", ta_json_count(all->peak_bytes), "held_bytes",
                ta_json_count(all->held_bytes), "taken_bytes", ta_json_count(all->taken_bytes),
                "rises", ta_json_count(all->rises), "rising_share",
                ta_json_share(ta_excess(all->peak_at, outside->start_at), life_ns), "culprits",
                ta_spots_culprits(&outside->spots, PEAK_BYTES, holder_figures));
  ta_spots_clear(&outside->spots);
  /* The runtime itself takes enough for a sample as it starts. */
  return ta_json_if(all->taken_bytes != 0, object);
}
