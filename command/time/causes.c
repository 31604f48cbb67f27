#include "command/time/causes.h"

#include "command/base/json.h"

enum { OCCASIONS, NS, BYTES = 0 };

static void add_culprits(struct ta_spots *spots, const struct ta_record *record,
                         const struct ta_culprit *culprits) {
  for (const struct ta_culprit *each = culprits; each < culprits + TA_CULPRITS; each++) {
    double *const sums =
        each->site.samples == 0 ? NULL : ta_spots_sums(spots, record, &each->site, NULL);
    if (sums == NULL)
      continue;
    sums[OCCASIONS] += (double)each->site.samples;
    sums[NS] += (double)each->ns;
  }
}

void ta_causes_add(struct ta_causes *causes, const struct ta_record *record) {
  for (enum ta_cause cause = 0; cause < TA_CAUSES; cause++) {
    causes->caused[cause].cycles += record->caused[cause].cycles;
    causes->caused[cause].minors += record->caused[cause].minors;
    causes->caused[cause].ns += record->caused[cause].ns;
    add_culprits(&causes->spots[cause], record, record->culprits[cause]);
  }
  for (const struct ta_holder *each = record->holders; each < record->holders + TA_HOLDERS;
       each++) {
    /* Memory that is kept, or that its blocks do not declare, sets no pace for long. */
    const uint64_t bytes = ta_excess(each->holding.taken_bytes, each->holding.held_bytes / 2);
    if (bytes == 0 || each->site.pc == 0 || 2 * each->silent_samples > each->site.samples)
      continue;
    double *const sums = ta_spots_sums(&causes->mallocs, record, &each->site, &each->c_site);
    if (sums != NULL)
      sums[BYTES] += (double)bytes;
    causes->malloc_bytes += bytes;
  }
}

/* The runtime may act on a custom block's request some way after the code that made it, or only as
 * it promotes the block. The calls of malloc are exact, so they are preferred if their bytes are
 * enough to have caused the cycles, at the usual ratio to the heap's size. */
static bool mallocs_explain(const struct ta_causes *causes, const struct ta_totals *totals) {
  const struct ta_caused *const caused = &causes->caused[TA_BY_CUSTOM_BLOCKS];
  const double least_bytes = 0.05 * (double)caused->cycles * (double)totals->peak_heap_bytes +
                             (1 << 17) * (double)caused->minors;
  return causes->malloc_bytes != 0 && (double)causes->malloc_bytes >= least_bytes;
}

static json_t *culprits_of(struct ta_causes *causes, struct ta_allocators *allocators,
                           const struct ta_totals *totals, enum ta_cause cause) {
  if (cause <= TA_BY_LARGE_BLOCKS)
    return ta_allocators_culprits(allocators, cause);
  if (cause == TA_BY_CUSTOM_BLOCKS && mallocs_explain(causes, totals))
    return ta_spots_culprits(&causes->mallocs, BYTES, NULL);
  const bool by_time = ta_cause_forces_cycles(cause) && ta_has_times(totals->gaps);
  return ta_spots_culprits(&causes->spots[cause], by_time ? NS : OCCASIONS, NULL);
}

static void insert_by_count(json_t *rows, json_t *row) {
  size_t place = 0;
  for (const json_t *other; (other = json_array_get(rows, place)) != NULL; place++) {
    const double lead = ta_figure(other, "major_cycles") - ta_figure(row, "major_cycles");
    if (lead < 0 ||
        (lead == 0 && ta_figure(other, "minor_collections") < ta_figure(row, "minor_collections")))
      break;
  }
  json_array_insert_new(rows, place, row);
}

void ta_causes_finish(struct ta_causes *causes, struct ta_allocators *allocators,
                      const struct ta_totals *totals, json_t *object) {
  json_t *const rows = json_array();
  for (enum ta_cause cause = 0; cause < TA_BY_RECURSION; cause++) {
    const struct ta_caused *const caused = &causes->caused[cause];
    const bool is_early = cause > TA_BY_LARGE_BLOCKS;
    json_t *const culprits = culprits_of(causes, allocators, totals, cause);
    if (caused->cycles == 0 && caused->minors == 0 && caused->ns == 0 &&
        (is_early || json_array_size(culprits) == 0))
      json_decref(culprits);
    else
      insert_by_count(rows, json_pack("{ss so so so so}", "cause", ta_cause_name(cause),
                                      "major_cycles", ta_json_count(caused->cycles),
                                      "minor_collections", ta_json_count(caused->minors), "gc_s",
                                      ta_json_if(is_early, ta_json_seconds(caused->ns)), "culprits",
                                      culprits));
  }
  /* The hooks or the events that give the times also show the causes. */
  json_object_set_new(object, "causes", ta_json_if(ta_has_times(totals->gaps), rows));
  json_object_set_new(object, "recursions",
                      ta_spots_culprits(&causes->spots[TA_BY_RECURSION], OCCASIONS, NULL));
  for (enum ta_cause cause = 0; cause < TA_CAUSES; cause++)
    ta_spots_clear(&causes->spots[cause]);
  ta_spots_clear(&causes->mallocs);
}
