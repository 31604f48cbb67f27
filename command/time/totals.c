#include "command/time/totals.h"

#include "command/base/json.h"
#include "command/time/process.h"

void ta_totals_add(struct ta_totals *totals, const struct ta_record *record) {
  totals->processes++;
  totals->cpu_ns += record->head.cpu_ns;
  totals->gaps |= record->gaps;
  totals->has_counts |= record->settings.allocator != TA_NO_ALLOCATOR;
  ta_raise_to(&totals->peak_heap_bytes, record->head.peak_heap_bytes);
  ta_raise_to(&totals->peak_live_bytes, record->head.peak_live_bytes);
  ta_raise_to(&totals->peak_rss_bytes, record->head.peak_rss_bytes);
  for (size_t i = 0; i < TA_PAUSE_BUCKETS; i++)
    totals->pauses[i] += record->pauses[i];
  for (const struct ta_domain *domain = record->domains; domain < record->domains + TA_DOMAINS;
       domain++) {
    for (size_t i = 0; i < TA_COUNTS; i++)
      totals->counts[i] += domain->counts[i];
    totals->pauses[ta_pause_bucket(domain->open_pause_ns)] += domain->counts[TA_PAUSES] != 0;
    ta_raise_to(&totals->max_pause_ns, domain->max_pause_ns);
    ta_raise_to(&totals->max_stack_bytes, domain->max_stack_bytes);
  }
}

void ta_phases_describe(const uint64_t counts[TA_COUNTS], unsigned gaps, json_t *object) {
  static const char *const keys[TA_PHASES] = {"minor_s",   "mark_s",     "sweep_s",
                                              "compact_s", "finalise_s", "other_gc_s"};
  const bool timed = ta_has_times(gaps);
  json_object_set_new(object, "gc_s", ta_json_if(timed, ta_json_seconds(ta_domain_gc_ns(counts))));
  for (enum ta_phase phase = 0; phase < TA_PHASES; phase++) {
    const bool seen = phase != TA_FINALISE || (gaps & TA_GAP_FINALISE_HOOKS) == 0;
    json_object_set_new(object, keys[phase],
                        ta_json_if(timed && seen, ta_json_seconds(counts[phase])));
  }
}

/* A percentile of the pauses, as the middle of the histogram's bucket in which it lies. */
static json_t *percentile(const struct ta_totals *totals, uint64_t percent) {
  const uint64_t rank = (totals->counts[TA_PAUSES] * percent + 99) / 100;
  uint64_t seen = 0;
  for (unsigned i = 0; i < TA_PAUSE_BUCKETS && rank > 0 && rank < totals->counts[TA_PAUSES]; i++)
    if ((seen += totals->pauses[i]) >= rank)
      return ta_json_seconds(
          ta_least(totals->max_pause_ns,
                   (ta_pause_bucket_start_ns(i) + ta_pause_bucket_start_ns(i + 1)) / 2));
  return ta_json_seconds(totals->max_pause_ns);
}

static json_t *histogram(const struct ta_totals *totals) {
  json_t *const doublings = json_array();
  for (unsigned first = 0; first < TA_PAUSE_BUCKETS; first += TA_PAUSE_STEPS) {
    uint64_t count = 0;
    for (unsigned i = 0; i < TA_PAUSE_STEPS; i++)
      count += totals->pauses[first + i];
    if (count != 0)
      json_array_append_new(
          doublings,
          json_pack("{so so so}", "from_s", ta_json_seconds(ta_pause_bucket_start_ns(first)),
                    "to_s", ta_json_seconds(ta_pause_bucket_start_ns(first + TA_PAUSE_STEPS)),
                    "count", ta_json_count(count)));
  }
  return doublings;
}

struct figure {
  const char *key;
  bool is_known;
  json_t *value;
};

static json_t *set_figures(json_t *object, const struct figure *figures) {
  for (; figures->key != NULL; figures++)
    json_object_set_new(object, figures->key, ta_json_if(figures->is_known, figures->value));
  return object;
}

/* A share of nothing is 0 here, not unknown: if the heap never grew, none of its growth was in
 * vain. */
static json_t *share_or_zero(uint64_t part, uint64_t whole) {
  return whole == 0 ? json_real(0) : ta_json_share(part, whole);
}

static json_t *survivor_shares(const uint64_t survivors[TA_AGE_BANDS]) {
  uint64_t all = 0;
  for (size_t band = 0; band < TA_AGE_BANDS; band++)
    all += survivors[band];
  json_t *const shares = json_array();
  for (size_t band = 0; band < TA_AGE_BANDS; band++)
    json_array_append_new(shares, ta_json_share(survivors[band], all));
  return ta_json_if(all != 0, shares);
}

static json_t *evidence(const struct ta_totals *totals, bool timed) {
  const uint64_t *const counts = totals->counts, minors = counts[TA_MINORS_JOINED];
  const bool listed = timed && (totals->gaps & TA_GAP_FREE_LIST) == 0;
  const struct figure figures[] = {
      {"free_list_s", listed, ta_json_seconds(counts[TA_FREE_LIST_NS])},
      {"fragmentation_share", listed,
       share_or_zero(counts[TA_GROWN_IN_VAIN_WORDS], counts[TA_GROWN_WORDS])},
      {"promoted_share", true, ta_json_share(counts[TA_PROMOTED_WORDS], counts[TA_MINOR_WORDS])},
      {"custom_share", timed, share_or_zero(counts[TA_CUSTOM_PACE], counts[TA_PACE])},
      {"stack_scan_s", timed, ta_json_seconds(counts[TA_STACK_SCAN_NS])},
      {"mean_stack_bytes", minors != 0, ta_json_count(counts[TA_STACK_BYTES] / (minors + !minors))},
      {"max_stack_bytes", minors != 0, ta_json_count(totals->max_stack_bytes)},
      {"survivor_shares", true, survivor_shares(&counts[TA_SURVIVORS])},
      {"ephemeron_s", timed && !listed, ta_json_seconds(counts[TA_WEAK_NS])},
      {"fetched_share", timed, ta_json_share(counts[TA_WEAK_FETCHED], counts[TA_WEAK_WATCHED])},
      {"keys_per_array", counts[TA_WEAK_KEYS] != 0,
       ta_json_count(counts[TA_WEAK_KEY_PAIRS] / (counts[TA_WEAK_KEYS] + !counts[TA_WEAK_KEYS]))},
      {"automatic_compactions", timed, ta_json_count(counts[TA_AUTOMATIC_COMPACTIONS])},
      {0}};
  return set_figures(json_object(), figures);
}

void ta_totals_describe(const struct ta_totals *totals, json_t *object) {
  const uint64_t *const counts = totals->counts;
  const bool any = totals->processes != 0, counted = totals->has_counts;
  const bool timed = any && ta_has_times(totals->gaps);
  json_object_set_new(object, "processes", ta_json_count(totals->processes));
  json_object_set_new(object, "cpu_s", ta_json_if(any, ta_json_seconds(totals->cpu_ns)));
  ta_phases_describe(counts, any ? totals->gaps : TA_GAP_HOOKS, object);
  const uint64_t direct_words = ta_excess(counts[TA_MAJOR_WORDS], counts[TA_PROMOTED_WORDS]);
  const struct figure figures[] = {
      {"gc_share", timed, share_or_zero(ta_domain_gc_ns(counts), totals->cpu_ns)},
      {"explicit_s", timed, ta_json_seconds(counts[TA_EXPLICIT_NS])},
      {"minor_collections", any, ta_json_count(counts[TA_MINOR_COLLECTIONS])},
      {"major_cycles", any, ta_json_count(counts[TA_MAJOR_CYCLES])},
      {"forced_major_cycles", any, ta_json_count(counts[TA_FORCED_CYCLES])},
      {"compactions", any, ta_json_count(counts[TA_COMPACTIONS])},
      {"pauses", timed, ta_json_count(counts[TA_PAUSES])},
      {"median_pause_s", timed, percentile(totals, 50)},
      {"p99_pause_s", timed, percentile(totals, 99)},
      {"max_pause_s", timed, ta_json_seconds(totals->max_pause_ns)},
      {"pause_histogram", timed, histogram(totals)},
      {"allocated_words", counted, ta_json_count(counts[TA_MINOR_WORDS] + direct_words)},
      {"minor_words", counted, ta_json_count(counts[TA_MINOR_WORDS])},
      {"promoted_words", counted, ta_json_count(counts[TA_PROMOTED_WORDS])},
      {"major_words", counted, ta_json_count(counts[TA_MAJOR_WORDS])},
      {"peak_heap_bytes", true, ta_json_size(totals->peak_heap_bytes)},
      {"peak_live_bytes", true, ta_json_size(totals->peak_live_bytes)},
      {"peak_rss_bytes", true, ta_json_size(totals->peak_rss_bytes)},
      {"lost_event_words", any, ta_json_count(counts[TA_LOST_EVENT_WORDS])},
      {"evidence", any, evidence(totals, timed)},
      {0}};
  set_figures(object, figures);
}
