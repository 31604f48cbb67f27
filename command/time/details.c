#include "command/time/details.h"

#include "command/base/json.h"
#include "command/time/totals.h"

/* OCaml 4 has a free list, with settings for it. OCaml 5 has none, and has domains. */
static bool has_free_list(const struct ta_record *record) {
  return (record->gaps & TA_GAP_FREE_LIST) == 0;
}

static json_t *settings(const struct ta_settings *given, bool listed) {
  const char *const name = ta_allocator_name(given->allocator);
  if (name == NULL)
    return json_null();
  return json_pack("{ss so so so so so so so}", "allocator", name, "allocation_policy",
                   ta_json_if(listed, ta_json_count(given->allocation_policy)), "minor_heap_words",
                   ta_json_count(given->minor_heap_words), "space_overhead",
                   ta_json_count(given->space_overhead), "max_overhead",
                   ta_json_if(listed, ta_json_count(given->max_overhead)), "major_heap_increment",
                   ta_json_if(listed, ta_json_count(given->heap_increment)), "custom_major_ratio",
                   ta_json_count(given->custom_major_ratio), "custom_minor_ratio",
                   ta_json_count(given->custom_minor_ratio));
}

static json_t *holes(const struct ta_survey *survey, uint64_t start_at) {
  json_t *const by_size = json_array();
  uint64_t count = 0;
  for (unsigned i = 0; i < TA_HOLE_CLASSES; i++) {
    count += survey->holes[i].count;
    if (survey->holes[i].count != 0)
      json_array_append_new(by_size, json_pack("{so so so so}", "from_bytes",
                                               ta_json_words_as_bytes(UINT64_C(1) << i), "to_bytes",
                                               ta_json_words_as_bytes(UINT64_C(2) << i), "count",
                                               ta_json_count(survey->holes[i].count), "bytes",
                                               ta_json_words_as_bytes(survey->holes[i].words)));
  }
  return json_pack("{so so so so so so so}", "at_s",
                   ta_json_seconds(ta_excess(survey->at, start_at)), "heap_bytes",
                   ta_json_words_as_bytes(survey->heap_words), "free_bytes",
                   ta_json_words_as_bytes(survey->free_words), "count", ta_json_count(count),
                   "largest_bytes", ta_json_words_as_bytes(survey->largest_words), "walked_share",
                   ta_json_share(survey->walked_words, survey->heap_words), "by_size", by_size);
}

/* `holes` for OCaml 5's own heap, which knows only the total of its pools' free slots. That is
 * shown as one class of sizes, up to `largest_words`, the largest slot that a pool can have. */
static json_t *free_slots(const struct ta_survey *survey, uint64_t start_at) {
  json_t *const object = holes(survey, start_at);
  json_object_update_new(object, json_pack("{sn sn sf s[{so so sn so}]}", "count", "largest_bytes",
                                           "walked_share", 1.0, "by_size", "from_bytes",
                                           ta_json_words_as_bytes(2), "to_bytes",
                                           ta_json_words_as_bytes(survey->largest_words), "count",
                                           "bytes", ta_json_words_as_bytes(survey->free_words)));
  return object;
}

static json_t *heap_map(const struct ta_survey *survey) {
  json_t *const percents = json_array(), *const counts = json_array(), *const starts = json_array();
  for (size_t i = 0; i < TA_MAP_CELLS && i * survey->cell_words < survey->heap_words; i++) {
    const struct ta_cell *const cell = &survey->cells[i];
    const bool visited = cell->free_percent <= 100;
    json_array_append_new(percents, ta_json_if(visited, ta_json_count(cell->free_percent)));
    json_array_append_new(counts, ta_json_if(visited, ta_json_count(cell->holes)));
    if (cell->starts_chunk)
      json_array_append_new(starts, ta_json_count(i));
  }
  return json_pack("{so so so so}", "cell_bytes", ta_json_words_as_bytes(survey->cell_words),
                   "free_percent", percents, "holes", counts, "chunk_starts", starts);
}

static json_t *domain_row(const struct ta_record *record, size_t index) {
  const struct ta_domain *const domain = &record->domains[index];
  const uint64_t *const counts = domain->counts;
  const bool timed = ta_has_times(record->gaps);
  json_t *const row =
      json_pack("{so so so so so so so so}", "domain", ta_json_count(index), "wall_s",
                ta_json_seconds(ta_excess(domain->last_at, domain->first_at)), "minor_collections",
                ta_json_count(counts[TA_MINORS_JOINED]), "pauses",
                ta_json_if(timed, ta_json_count(counts[TA_PAUSES])), "max_pause_s",
                ta_json_if(timed, ta_json_seconds(domain->max_pause_ns)), "minor_words",
                ta_json_count(counts[TA_MINOR_WORDS]), "promoted_words",
                ta_json_count(counts[TA_PROMOTED_WORDS]), "lost_event_words",
                ta_json_count(counts[TA_LOST_EVENT_WORDS]));
  ta_phases_describe(counts, record->gaps, row);
  return row;
}

static json_t *domains(const struct ta_record *record) {
  if (has_free_list(record) || ta_allocator_name(record->settings.allocator) == NULL)
    return json_null();
  json_t *const rows = json_array();
  for (size_t i = 0; i < TA_DOMAINS; i++)
    if (record->domains[i].first_at != 0)
      json_array_append_new(rows, domain_row(record, i));
  return rows;
}

json_t *ta_details(const struct ta_record *record, uint64_t start_at) {
  const struct ta_survey *const survey = &record->survey;
  const bool surveyed = survey->at != 0, pooled = record->settings.allocator == TA_POOLS;
  return json_pack(
      "{so so so so so so so so}", "settings", settings(&record->settings, has_free_list(record)),
      "startup_settings", settings(&record->startup_settings, has_free_list(record)), "heap_bytes",
      ta_json_size(record->head.heap_bytes), "live_bytes", ta_json_size(record->head.live_bytes),
      "rss_bytes", ta_json_size(record->head.rss_bytes), "holes",
      surveyed ? (pooled ? free_slots : holes)(survey, start_at) : json_null(), "heap_map",
      surveyed && !pooled ? heap_map(survey) : json_null(), "domains", domains(record));
}
