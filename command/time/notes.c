#include "command/time/notes.h"

#include "command/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void ta_notes_observe(struct ta_notes *notes, const struct ta_record *record, bool is_running) {
  notes->running += is_running && record->head.exit_at == 0;
  notes->unfinished += !is_running && record->head.exit_at == 0;
  uint64_t preempted_ns = 0;
  for (size_t i = 0; i < TA_DOMAINS; i++)
    preempted_ns += record->domains[i].counts[TA_PREEMPTED_NS];
  notes->has_crowded_domains |=
      record->domains[1].first_at != 0 && preempted_ns > record->head.gc_ns / 10;
}

static void note(json_t *report, bool applies, const char *text) {
  if (applies)
    json_array_append_new(json_object_get(report, "notes"), json_string(text));
}

static void note_processes(json_t *report, uint64_t count, const char *what) {
  char *const text = ta_format("%" PRIu64 " process%s %s", count, count == 1 ? "" : "es", what);
  note(report, count != 0, text);
  free(text);
}

/* Whether the figure for live data is likely to be far too low. That happens when a program loads
 * its data after one major cycle, and ends before the next. */
static bool is_live_stale(const struct ta_totals *totals) {
  enum { FEW_CYCLES = 3, GROWTH = 8, SMALL_HEAP_BYTES = 16 << 20 };
  return totals->counts[TA_MAJOR_CYCLES] < FEW_CYCLES && totals->peak_live_bytes != 0 &&
         totals->peak_heap_bytes > SMALL_HEAP_BYTES + GROWTH * totals->peak_live_bytes;
}

void ta_notes_add(const struct ta_notes *notes, const struct ta_totals *totals, json_t *report) {
  const unsigned gaps = totals->gaps;
  char *const unrecorded = ta_format("An OCaml process is left out, because it cannot write its "
                                     "measurements to the temporary folder: %s.",
                                     strerror(notes->record_error));
  note(report, notes->record_error != 0, unrecorded);
  free(unrecorded);
  note(report, gaps & TA_GAP_HOOKS,
       "A program replaced the collector's timing hooks, so its GC time and pauses are unknown.");
  note(report, gaps & TA_GAP_FINALISE_HOOKS && ta_has_times(gaps),
       "A program replaced the finalisers' hooks, so the GC time leaves its finalisers out.");
  note(report, gaps & TA_GAP_EVENTS,
       "Runtime events were lost, paused or unavailable, so GC time and pauses are unknown.");
  note(
      report, totals->counts[TA_LOST_EVENT_WORDS] != 0,
      "If a program writes many events of its own, raise the ring's size with OCAMLRUNPARAM=e=20.");
  note(report, gaps & TA_GAP_DOMAINS,
       "A program ran more than 128 domains at once: GC time is unknown, and words are too few.");
  note(report, notes->has_crowded_domains && ta_has_times(gaps),
       "Domains had to share CPUs, and so spun while they waited for one another. OCaml 5.3 does "
       "not log all of that, so its GC time is then a lower bound.");
  note(report, is_live_stale(totals),
       "Live data is from an early cycle, and the heap has grown much since. `treealloc heap` "
       "shows how much of it is live.");
  note_processes(report, notes->unfinished,
                 "ended by a signal, exec or _exit: counts stop at the last collection.");
  note_processes(report, notes->running, "outlived the command: figures stop where it ended.");
  note_processes(report, notes->unreadable, "left no readable measurements.");
}
