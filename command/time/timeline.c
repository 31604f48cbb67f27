#include "command/time/timeline.h"

#include "command/base/json.h"
#include "command/time/totals.h"

#include <stdlib.h>
#include <string.h>

static int by_start(const void *a, const void *b) {
  const struct ta_event *const left = a, *const right = b;
  return (left->at > right->at) - (left->at < right->at);
}

void ta_timeline_set(struct ta_timeline *timeline, const struct ta_process *process,
                     const struct ta_record *record) {
  timeline->head = record->head;
  timeline->process = *process;
  timeline->has_times = ta_has_times(record->gaps);
  timeline->events_seen = timeline->has_times ? record->events_seen : 0;
  timeline->event_count =
      timeline->events_seen == 0
          ? 0
          : ta_least((timeline->events_seen - 1) >> record->events_shift % 64, TA_EVENTS - 1) + 1;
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

json_t *ta_timeline_describe(const struct ta_timeline *timeline, size_t program,
                             uint64_t start_at) {
  return json_pack("{so so so so so so so}", "pid", ta_json_count(timeline->head.pid), "program",
                   ta_json_count(program), "start_s",
                   ta_json_seconds(ta_excess(timeline->head.start_at, start_at)), "end_s",
                   ta_json_seconds(ta_excess(timeline->process.seen_at, start_at)), "series",
                   series(timeline, start_at), "events", events(timeline, start_at), "events_seen",
                   ta_json_count(timeline->events_seen));
}
