/* Writes the report as Chrome's trace events. Each process has a track for its lifetime, one for
 * each domain's GC work, and counters of memory. */
#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/report/report.h"

#include <math.h>
#include <stdlib.h>

/* Tracks need ids of their own. Ours start above the largest pid that Linux can give, so that they
 * cannot clash with a real one. */
enum { FIRST_SPARE_ID = 1 << 22, IDS_PER_PROCESS = 1 << 13, MAX_DEPTH = 16 };

struct process {
  json_t *events; /* of the whole trace */
  json_int_t pid, spare_id;
};

/* Rounds to an eighth of a microsecond. Those are exact in binary, so a viewer that adds a start
 * and a duration cannot make neighbours overlap. */
static double microseconds(double seconds) {
  return round(fmax(seconds, 0) * 8e6) / 8;
}

static json_t *add(const struct process *process, json_int_t tid, const char *kind,
                   const char *name, double at_us, json_t *arguments) {
  json_t *const event = json_pack("{ss ss sI sI sf so}", "ph", kind, "name", name, "pid",
                                  process->pid, "tid", tid, "ts", at_us, "args", arguments);
  json_array_append_new(process->events, event);
  return event;
}

static void add_interval(const struct process *process, json_int_t tid, const char *name,
                         double start_us, double end_us, json_t *arguments) {
  json_t *const event = add(process, tid, "X", name, start_us, arguments);
  json_object_set_new(event, "cat", json_string(tid == process->pid ? "process" : "gc"));
  json_object_set_new(event, "dur", json_real(fmax(end_us - start_us, 0)));
}

static void name_track(const struct process *process, json_int_t tid, json_t *name) {
  add(process, tid, "M", "thread_name", 0, json_pack("{so}", "name", name));
}

struct interval {
  double domain, start_us, end_us;
  const json_t *event;
};

/* By track and by time, and an enclosing interval before those in it. */
static int compare_intervals(const void *left, const void *right) {
  const struct interval *const a = left, *const b = right;
  const double difference = a->domain != b->domain       ? a->domain - b->domain
                            : a->start_us != b->start_us ? a->start_us - b->start_us
                                                         : b->end_us - a->end_us;
  return (difference > 0) - (difference < 0);
}

struct track {
  double now_us, open_ends_us[MAX_DEPTH];
  size_t depth;
};

/* Viewers drop an interval that lies only partly inside another, which clocks and rounding can
 * cause. Trims such an interval to lie wholly inside or wholly after, whichever keeps more of it.
 */
static void nest(struct track *track, struct interval *interval) {
  interval->start_us = fmax(interval->start_us, track->now_us);
  for (; track->depth > 0; track->depth--) {
    const double end_us = track->open_ends_us[track->depth - 1];
    if (interval->start_us + fmax(interval->end_us, interval->start_us) < 2 * end_us &&
        track->depth < MAX_DEPTH) {
      interval->end_us = fmin(interval->end_us, end_us);
      break;
    }
    interval->start_us = fmax(interval->start_us, end_us);
  }
  track->now_us = interval->start_us;
  track->open_ends_us[track->depth++] = interval->end_us;
}

static void add_work(const struct process *process, const json_t *events, bool has_domains) {
  const size_t count = json_array_size(events);
  struct interval *const intervals = ta_allocate(count, sizeof *intervals);
  for (size_t i = 0; i < count; i++) {
    const json_t *const event = json_array_get(events, i);
    const double at_s = ta_figure(event, "at_s");
    intervals[i] = (struct interval){fmax(ta_figure(event, "domain"), 0), microseconds(at_s),
                                     microseconds(at_s + ta_figure(event, "duration_s")), event};
  }
  qsort(intervals, count, sizeof *intervals, compare_intervals);
  struct track track = {0};
  for (struct interval *interval = intervals; interval < intervals + count; interval++) {
    const json_int_t tid = process->spare_id + 1 + (json_int_t)interval->domain;
    if (interval == intervals || interval->domain != interval[-1].domain) {
      track = (struct track){0};
      name_track(process, tid,
                 has_domains ? json_sprintf("GC, domain %.0f", interval->domain)
                             : json_string("GC"));
    }
    nest(&track, interval);
    add_interval(
        process, tid, ta_string(interval->event, "phase"), interval->start_us, interval->end_us,
        json_pack("{sb}", "explicit", json_is_true(json_object_get(interval->event, "explicit"))));
  }
  free(intervals);
}

/* An instant at the end of each major cycle, named after what started it. */
static void add_cycles(const struct process *process, const json_t *cycles) {
  const json_int_t tid = process->spare_id + IDS_PER_PROCESS - 1;
  if (json_array_size(cycles) > 0)
    name_track(process, tid, json_string("major cycles, by cause"));
  for (size_t i = 0; i < json_array_size(cycles); i++) {
    const json_t *const cycle = json_array_get(cycles, i);
    json_t *const event = add(process, tid, "i", ta_string(cycle, "cause"),
                              microseconds(ta_figure(cycle, "at_s")), json_object());
    json_object_set_new(event, "s", json_string("t"));
  }
}

static void add_counters(const struct process *process, const json_t *series) {
  static const struct {
    const char *key, *name, *unit;
  } counters[] = {{"heap_bytes", "heap", "bytes"},
                  {"live_bytes", "live", "bytes"},
                  {"rss_bytes", "RSS", "bytes"},
                  {"gc_s", "GC time", "seconds"}};
  for (size_t i = 0; i < json_array_size(series); i++)
    for (size_t j = 0; j < sizeof counters / sizeof *counters; j++) {
      const json_t *const sample = json_array_get(series, i);
      json_t *const value = json_object_get(sample, counters[j].key);
      if (json_is_number(value))
        add(process, process->pid, "C", counters[j].name, microseconds(ta_figure(sample, "at_s")),
            json_pack("{sO}", counters[j].unit, value));
    }
}

/* An instant on the process's own track, where someone who looks at the trace will see it. */
static void add_warning(const struct process *process, double at_us, char *text) {
  json_t *const event = add(process, process->pid, "i", text, at_us, json_object());
  json_object_set_new(event, "s", json_string("t"));
  free(text);
}

static void add_process(const struct process *process, const json_t *timeline,
                        const json_t *program) {
  const char *const name = ta_string(program, "name");
  const json_t *const events = json_object_get(timeline, "events");
  const double start_us = microseconds(ta_figure(timeline, "start_s"));
  add(process, process->pid, "M", "process_name", 0, json_pack("{ss}", "name", name));
  name_track(process, process->pid, json_string("process"));
  add_interval(process, process->pid, name, start_us, microseconds(ta_figure(timeline, "end_s")),
               json_pack("{ss sO?}", "path", ta_string(program, "path"), "pid",
                         json_object_get(timeline, "pid")));
  const double seen = ta_figure(timeline, "events_seen"),
               lost = ta_figure(program, "lost_event_words");
  if (seen > (double)json_array_size(events))
    add_warning(process, start_us,
                ta_format("thinned: %zu of %.0f GC events are kept, the longest of each stretch",
                          json_array_size(events), seen));
  if (lost > 0)
    add_warning(process, start_us, ta_format("lost: %.0f words of the runtime's events", lost));
  add_work(process, events, json_is_array(json_object_get(program, "domains")));
  add_cycles(process, json_object_get(timeline, "cycles"));
  add_counters(process, json_object_get(timeline, "series"));
}

/* A trace has one process for each pid. But two timelines share a pid after exec, when a pid is
 * reused, or when they are from different PID namespaces. */
static bool pid_is_taken(const json_t *timelines, size_t index) {
  const double pid = ta_figure(json_array_get(timelines, index), "pid");
  for (size_t i = 0; i < index; i++)
    if (ta_figure(json_array_get(timelines, i), "pid") == pid)
      return true;
  return false;
}

void ta_report_print_trace(FILE *stream, const json_t *report) {
  const json_t *const timelines = json_object_get(report, "timelines");
  json_t *const events = json_array();
  for (size_t i = 0; i < json_array_size(timelines); i++) {
    const json_t *const timeline = json_array_get(timelines, i);
    struct process process = {events, json_integer_value(json_object_get(timeline, "pid")),
                              FIRST_SPARE_ID + (json_int_t)i * IDS_PER_PROCESS};
    if (pid_is_taken(timelines, i))
      process.pid = process.spare_id;
    const json_int_t row = json_integer_value(json_object_get(timeline, "program"));
    add_process(&process, timeline,
                json_array_get(json_object_get(report, "programs"), (size_t)row));
  }
  json_t *const trace =
      json_pack("{so s{sO? sO? sO? sI}}", "traceEvents", events, "otherData", "command",
                json_object_get(report, "command"), "notes", json_object_get(report, "notes"),
                "processes", json_object_get(report, "processes"), "processes_traced",
                (json_int_t)json_array_size(timelines));
  json_dumpf(trace, stream, JSON_COMPACT);
  fputc('\n', stream);
  json_decref(trace);
}
