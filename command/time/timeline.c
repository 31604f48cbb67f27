#include "command/time/timeline.h"

#include "command/base/json.h"
#include "command/time/totals.h"

#include <stdlib.h>
#include <string.h>

static int by_start(const void *a, const void *b) {
  const struct ta_event *const left = a, *const right = b;
  return (left->at > right->at) - (left->at < right->at);
}

/* The slots in use, of `most`, in a list that keeps one item in each 2^shift. */
static size_t kept_count(uint64_t seen, uint64_t shift, size_t most) {
  return seen == 0 ? 0 : ta_least((seen - 1) >> shift % 64, most - 1) + 1;
}

void ta_timeline_set(struct ta_timeline *timeline, const struct ta_process *process,
                     const struct ta_record *record) {
  timeline->head = record->head;
  timeline->process = *process;
  timeline->has_times = ta_has_times(record->gaps);
  timeline->events_seen = timeline->has_times ? record->events_seen : 0;
  timeline->event_count = kept_count(timeline->events_seen, record->events_shift, TA_EVENTS);
  timeline->cycle_count =
      kept_count(timeline->has_times ? record->cycles_seen : 0, record->cycles_shift, TA_CYCLES);
  memcpy(timeline->cycles, record->cycles, sizeof timeline->cycles);
  memcpy(timeline->events, record->events, timeline->event_count * sizeof *record->events);
  qsort(timeline->events, timeline->event_count, sizeof *timeline->events, by_start);
}

static json_t *series(const struct ta_timeline *timeline, uint64_t start_at) {
  json_t *const points = json_array();
  for (size_t i = 0; i < timeline->process.point_count; i++) {
    const struct ta_point *const point = &timeline->process.points[i];
    json_array_append_new(
        points,
        json_pack("{so so so so so}", "at_s", ta_json_seconds(ta_excess(point->at, start_at)),
                  "heap_bytes", ta_json_size(point->heap_bytes), "live_bytes",
                  ta_json_size(point->live_bytes), "rss_bytes", ta_json_size(point->rss_bytes),
                  "gc_s", ta_json_if(timeline->has_times, ta_json_seconds(point->gc_ns))));
  }
  return points;
}

static json_t *events(const struct ta_timeline *timeline, uint64_t start_at) {
  static const char *const names[TA_PHASES] = {"minor",   "mark",     "sweep",
                                               "compact", "finalise", "other"};
  json_t *const list = json_array();
  for (size_t i = 0; i < timeline->event_count; i++) {
    const struct ta_event *const event = &timeline->events[i];
    json_array_append_new(list, json_pack("{so so ss sb si}", "at_s",
                                          ta_json_seconds(ta_excess(event->at, start_at)),
                                          "duration_s", ta_json_seconds(event->ns), "phase",
                                          names[ta_least(event->phase, TA_OTHER)], "explicit",
                                          (int)event->is_explicit, "domain", (int)event->domain));
  }
  return list;
}

static json_t *cycles(const struct ta_timeline *timeline, uint64_t start_at) {
  json_t *const list = json_array();
  for (size_t i = 0; i < timeline->cycle_count; i++)
    json_array_append_new(list,
                          json_pack("{so ss}", "at_s",
                                    ta_json_seconds(ta_excess(timeline->cycles[i].at, start_at)),
                                    "cause", ta_cause_name(timeline->cycles[i].cause)));
  return list;
}

json_t *ta_timeline_describe(const struct ta_timeline *timeline, size_t program,
                             uint64_t start_at) {
  return json_pack("{so so so so so so so so}", "pid", ta_json_count(timeline->head.pid), "program",
                   ta_json_count(program), "start_s",
                   ta_json_seconds(ta_excess(timeline->head.start_at, start_at)), "end_s",
                   ta_json_seconds(ta_excess(timeline->process.seen_at, start_at)), "series",
                   series(timeline, start_at), "events", events(timeline, start_at), "events_seen",
                   ta_json_count(timeline->events_seen), "cycles", cycles(timeline, start_at));
}
