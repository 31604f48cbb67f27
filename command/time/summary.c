#include "command/time/summary.h"

#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/time/allocators.h"
#include "command/time/causes.h"
#include "command/time/details.h"
#include "command/time/names/shelf.h"
#include "command/time/outside.h"
#include "command/time/timeline.h"
#include "command/time/trend.h"

#include <stdlib.h>
#include <string.h>

struct ta_row {
  char *path;
  json_t *identity;
  struct ta_totals totals;
  struct ta_allocators allocators;
  json_t *details; /* of the process that used most CPU time */
  uint64_t details_cpu_ns;
  struct ta_causes causes;
  json_t *trend; /* with `outside`, of the process that took most memory */
  struct ta_outside outside;
  size_t rank;
};

struct ta_kept_timeline {
  const struct ta_row *row;
  struct ta_timeline timeline;
};

static struct ta_row *new_row(const struct ta_record *record, const char *real, bool is_last) {
  struct ta_row *const row = ta_allocate(1, sizeof *row);
  const char *const path = record->code_files[0].path;
  row->path = ta_format("%s", path);
  row->identity = json_pack("{so so so ss}", "name",
                            ta_json_text(is_last ? "(other programs)" : ta_file_name(path)), "path",
                            ta_json_text(is_last        ? NULL
                                         : real != NULL ? real
                                                        : path),
                            "ocaml", ta_json_text(record->release), "backend",
                            record->is_native ? "native" : "bytecode");
  return row;
}

/* Bytecode is named as it was started, so one file may come under several paths. */
static bool is_row_of(const struct ta_row *row, const char *path, const char *real) {
  const char *const known = json_string_value(json_object_get(row->identity, "path"));
  return strcmp(row->path, path) == 0 ||
         (real != NULL && known != NULL && strcmp(known, real) == 0);
}

static struct ta_row *row_of(struct ta_summary *summary, const struct ta_record *record) {
  const char *const path = record->code_files[0].path;
  char *const real = realpath(path, NULL);
  struct ta_row **row = summary->rows, **const last = row + TA_ROWS - 1;
  while (row < last && *row != NULL && !is_row_of(*row, path, real))
    row++;
  if (*row == NULL)
    *row = new_row(record, real, row == last);
  free(real);
  return *row;
}

static void keep_timeline(struct ta_summary *summary, const struct ta_row *row,
                          const struct ta_process *process, const struct ta_record *record) {
  struct ta_kept_timeline **least = summary->timelines;
  for (struct ta_kept_timeline **kept = least + 1;
       kept < summary->timelines + TA_TIMELINES && *least != NULL; kept++)
    if (*kept == NULL || (*kept)->timeline.head.cpu_ns < (*least)->timeline.head.cpu_ns)
      least = kept;
  if (*least == NULL)
    *least = ta_allocate(1, sizeof **least);
  else if ((*least)->timeline.head.cpu_ns >= record->head.cpu_ns)
    return;
  (*least)->row = row;
  ta_timeline_set(&(*least)->timeline, process, record);
}

void ta_summary_add(struct ta_summary *summary, const struct ta_process *process,
                    const struct ta_record *record, bool is_running) {
  struct ta_row *const row = row_of(summary, record);
  ta_notes_observe(&summary->notes, record, is_running);
  ta_totals_add(&summary->totals, record);
  if (row->trend == NULL || record->head.peak_rss_bytes > row->totals.peak_rss_bytes) {
    json_decref(row->trend);
    row->trend = ta_trend(process, record);
    ta_outside_set(&row->outside, record, process->seen_at);
  }
  ta_totals_add(&row->totals, record);
  ta_causes_add(&row->causes, record);
  ta_allocators_add(&row->allocators, record);
  if (row->details == NULL || record->head.cpu_ns > row->details_cpu_ns) {
    json_decref(row->details);
    row->details = ta_details(record, summary->start_at);
    row->details_cpu_ns = record->head.cpu_ns;
  }
  if (summary->wants_timelines)
    keep_timeline(summary, row, process, record);
}

static int by_cpu(const void *a, const void *b) {
  const struct ta_row *const *const left = a, *const *const right = b;
  return ((*left)->totals.cpu_ns < (*right)->totals.cpu_ns) -
         ((*left)->totals.cpu_ns > (*right)->totals.cpu_ns);
}

static int by_timeline_cpu(const void *a, const void *b) {
  const struct ta_kept_timeline *const *const left = a, *const *const right = b;
  return ((*left)->timeline.head.cpu_ns < (*right)->timeline.head.cpu_ns) -
         ((*left)->timeline.head.cpu_ns > (*right)->timeline.head.cpu_ns);
}

static json_t *finish_timelines(struct ta_summary *summary) {
  json_t *const timelines = json_array();
  size_t count = 0;
  while (count < TA_TIMELINES && summary->timelines[count] != NULL)
    count++;
  qsort(summary->timelines, count, sizeof(void *), by_timeline_cpu);
  for (size_t i = 0; i < count; i++) {
    struct ta_kept_timeline *const kept = summary->timelines[i];
    json_array_append_new(
        timelines, ta_timeline_describe(&kept->timeline, kept->row->rank, summary->start_at));
    free(kept);
  }
  return timelines;
}

static json_t *finish_row(struct ta_row *row, json_t *report) {
  json_t *const program = row->identity;
  ta_totals_describe(&row->totals, program);
  json_object_set_new(row->details, "allocators", ta_allocators_describe(&row->allocators));
  ta_causes_finish(&row->causes, &row->allocators, &row->totals, row->details);
  json_object_set_new(row->details, "trend", row->trend);
  json_object_set_new(row->details, "outside", ta_outside_finish(&row->outside));
  ta_spots_clear(&row->allocators.spots);
  ta_shelf_clear();
  if (row->rank == 0)
    json_object_update(report, row->details);
  json_object_update_new(program, row->details);
  free(row->path);
  free(row);
  return program;
}

void ta_summary_finish(struct ta_summary *summary, json_t *report) {
  static struct ta_record nothing; /* not const, which would take room in the executable */
  size_t count = 0;
  while (count < TA_ROWS && summary->rows[count] != NULL)
    count++;
  qsort(summary->rows, count, sizeof(void *), by_cpu);
  for (size_t i = 0; i < count; i++)
    summary->rows[i]->rank = i;
  ta_notes_add(&summary->notes, &summary->totals, report);
  ta_totals_describe(&summary->totals, report);
  json_object_update_new(report, ta_details(&nothing, 0));
  json_object_update_new(report, json_pack("{sn sn sn sn sn}", "allocators", "causes", "recursions",
                                           "trend", "outside"));
  json_t *const timelines = finish_timelines(summary), *const programs = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(programs, finish_row(summary->rows[i], report));
  json_object_set_new(report, "programs", programs);
  json_object_set_new(report, "timelines", timelines);
}
