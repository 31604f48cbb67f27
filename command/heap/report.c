#include "command/heap/report.h"

#include "command/base/text.h"
#include "command/heap/owners.h"
#include "command/heap/places.h"
#include "command/heap/roots.h"
#include "command/heap/sites.h"
#include "command/report/format.h"
#include "command/time/names/shelf.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

/* A root is worth a note if it keeps more than one in this many of the live bytes. */
enum { NOTABLE_PART = 10 };

json_t *ta_heap_report_start(const char *moment) {
  return json_pack("{si ss sn sn s[] s[] s[]}", "format_version", FORMAT_VERSION, "moment", moment,
                   "live_bytes", "off_heap_bytes", "roots", "sites", "notes");
}

void ta_heap_report_note(json_t *report, char *sentence) {
  json_array_append_new(json_object_get(report, "notes"), ta_json_take_text(sentence));
}

static json_int_t within(json_int_t bytes, json_int_t most) {
  return bytes < 0 || most < 0 ? 0 : bytes > most ? most : bytes;
}

/* The parts add up to the RSS. The last is negative if some that is live was never touched. */
static json_t *split_rss(const json_t *process) {
  const json_int_t live = ta_number(process, "live_bytes");
  const json_int_t files = ta_number(process, "file_bytes");
  const json_int_t left = ta_number(process, "rss_bytes") - files - ta_both_bytes(process);
  const json_int_t spare = within(
      ta_number(process, "heap_bytes") - live + ta_number(process, "dead_off_heap_bytes"), left);
  return json_pack("{sI sI sI sI sI}", "live_bytes", live, "off_heap_bytes",
                   ta_number(process, "off_heap_bytes"), "free_bytes", spare, "file_bytes", files,
                   "unexplained_bytes", left - spare);
}

static void add_totals(json_t *report, const json_t *process, const struct ta_control *control) {
  static const char *const copied[] = {"pid", "live_bytes", "off_heap_bytes", "rss_bytes"};
  json_t *const bytecode = json_object_get(process, "bytecode");
  for (size_t i = 0; i < sizeof copied / sizeof *copied; i++)
    json_object_set(report, copied[i], json_object_get(process, copied[i]));
  json_object_update_new(
      report,
      json_pack("{sO? sO? sb so sb sI so so so}", "executable",
                bytecode != NULL ? bytecode : json_object_get(process, "executable"), "ocaml",
                json_object_get(process, "release"), "native", bytecode == NULL, "at_s",
                ta_json_seconds((uint64_t)ta_number(process, "at_ns")), "at_exit",
                ta_number(process, "is_at_exit") != 0, "live_blocks", ta_number(process, "blocks"),
                "rss", split_rss(process), "snapshots", ta_json_count(control->snapshots),
                "longest_pause_s", ta_json_seconds(control->longest_pause_ns)));
}

static bool has_nameless_global(const json_t *report) {
  size_t i = 0;
  const json_t *root = NULL;
  json_array_foreach(json_object_get(report, "roots"), i, root) {
    if (ta_number(root, "retained_bytes") > ta_both_bytes(report) / NOTABLE_PART &&
        strstr(ta_string(root, "name"), TA_NAMELESS_GLOBAL) != NULL)
      return true;
  }
  return false;
}

static void add_doubts(json_t *report, const json_t *process) {
  const json_t *const site = json_array_get(json_object_get(report, "sites"), 0);
  const json_t *const root = json_array_get(json_object_get(report, "roots"), 0);
  if (ta_number(process, "lacks_stacks") != 0)
    ta_heap_report_note(report, ta_format("Some threads were running, so what only their stacks "
                                          "keep is not counted."));
  if (ta_number(process, "lost_samples") != 0)
    ta_heap_report_note(report,
                        ta_format("The program has replaced caml_scan_roots_hook, so the "
                                  "sites leave out what is older than its last compaction."));
  if (site != NULL && ta_number(site, "line") == 0 && ta_number(root, "line") == 0 &&
      strcmp(ta_string(site, "function"), "(the runtime)") != 0)
    ta_heap_report_note(report, ta_format("Compile and link with -g for lines, and for the names "
                                          "of globals and of inlined functions."));
  else if (has_nameless_global(report))
    ta_heap_report_note(
        report,
        ta_format("The executable has no name for the global that is shown by number. Compile with "
                  "-g to name it, unless it is an object or comes from a pattern or an include."));
}

static json_t *roots_of(json_t *snapshot) {
  ta_places_find(snapshot);
  ta_sites_weigh(snapshot);
  return ta_roots_list(snapshot);
}

static void borrow_roots(json_t *report, json_t *rooted) {
  if (rooted == NULL) {
    ta_heap_report_note(report,
                        ta_format("The roots are unknown: the search for them was killed, or would "
                                  "have needed more memory than was left."));
    return;
  }
  const json_t *const process = ta_snapshot_process(rooted);
  json_object_set_new(report, "roots", roots_of(rooted));
  ta_heap_report_note(
      report, ta_format("The roots are from a snapshot at %s, when %s was live: the search for "
                        "them in the largest was killed, or would have run out of memory.",
                        ta_seconds(ta_figure(process, "at_ns") / 1e9).text,
                        ta_bytes((double)ta_both_bytes(process)).text));
}

void ta_heap_report_fill(json_t *report, const struct ta_control *control, json_t *chosen,
                         json_t *latest, json_t *rooted) {
  add_totals(report, ta_snapshot_process(chosen), control);
  json_object_set_new(report, "roots", roots_of(chosen));
  if (ta_snapshot_lines(chosen, "owner") == NULL)
    borrow_roots(report, rooted);
  ta_sites_report(report, chosen);
  if (latest != NULL)
    ta_places_find(latest);
  json_object_set_new(report, "timeline",
                      ta_sites_timeline(latest != NULL ? latest : chosen, report));
  add_doubts(report, ta_snapshot_process(chosen));
  json_decref(chosen);
  json_decref(latest);
  json_decref(rooted);
  ta_shelf_clear();
}
