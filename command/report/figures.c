#include "command/report/figures.h"

#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void ta_print_entry(FILE *stream, const char *label, const char *format, ...) {
  char text[8 * TA_COLUMNS];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  ta_print_wrapped(stream, ta_padded(label, TA_MARGIN).text, text);
}

static void print_phase(FILE *stream, const json_t *report, const char *name, const char *key,
                        double count, const char *unit) {
  static const char bar[] = "#########################";
  const double seconds = ta_figure(report, key), share = seconds / ta_figure(report, "cpu_s");
  const int room = (int)strlen(bar), length = (int)round(fmin(fmax(share, 0), 1) * room);
  fprintf(stream, "  %-11s %8s %7s", name, ta_seconds(seconds).text,
          isfinite(share) ? ta_percent(share).text : "");
  if (!isnan(count))
    fprintf(stream, "  %-*.*s %s", room, length, bar, ta_counted(count, unit).text);
  else if (length > 0)
    fprintf(stream, "  %.*s", length, bar);
  fputc('\n', stream);
}

/* In a build, `causes` has only the busiest program's calls. */
static void print_explicit(FILE *stream, const json_t *report) {
  static const char *const calls[] = {"Gc.major", "Gc.full_major", "Gc.compact", "Gc.stat"};
  const bool is_alone = json_array_size(json_object_get(report, "programs")) == 1;
  char *names = NULL;
  for (size_t i = 0; i < sizeof calls / sizeof *calls && is_alone; i++)
    if (ta_cause_row(report, calls[i]) != NULL)
      ta_append(&names, ", ", calls[i]);
  fprintf(stream, "  %s of all this is in %s\n", ta_seconds(ta_figure(report, "explicit_s")).text,
          names != NULL ? names : "Gc.major and the like");
  free(names);
}

void ta_print_phases(FILE *stream, const json_t *report) {
  const double explicit_s = ta_figure(report, "explicit_s");
  const double foreign_s = ta_figure(report, "command_cpu_s") - ta_figure(report, "cpu_s");
  char *const foreign = ta_format("; other processes took %s", ta_seconds(foreign_s).text);
  ta_print_entry(stream, "GC", "%s: %s of %s CPU%s", ta_percent(ta_figure(report, "gc_share")).text,
                 ta_seconds(ta_figure(report, "gc_s")).text,
                 ta_seconds(ta_figure(report, "cpu_s")).text,
                 foreign_s > 0.02 + 0.05 * ta_figure(report, "cpu_s") ? foreign : "");
  free(foreign);
  print_phase(stream, report, "minor", "minor_s", ta_figure(report, "minor_collections"),
              "collection");
  print_phase(stream, report, "mark", "mark_s", ta_figure(report, "major_cycles"), "cycle");
  print_phase(stream, report, "sweep", "sweep_s", NAN, NULL);
  print_phase(stream, report, "compaction", "compact_s", ta_figure(report, "compactions"),
              "compaction");
  print_phase(stream, report, "finalisers", "finalise_s", NAN, NULL);
  print_phase(stream, report, "other", "other_gc_s", NAN, NULL);
  if (explicit_s > 0)
    print_explicit(stream, report);
}

void ta_print_pauses_and_memory(FILE *stream, const json_t *report) {
  if (ta_figure(report, "pauses") == 0)
    ta_print_entry(stream, "Pauses", "none");
  else
    ta_print_entry(stream, "Pauses", "%s: median %s, 99th percentile %s, longest %s",
                   ta_count(ta_figure(report, "pauses")).text,
                   ta_seconds(ta_figure(report, "median_pause_s")).text,
                   ta_seconds(ta_figure(report, "p99_pause_s")).text,
                   ta_seconds(ta_figure(report, "max_pause_s")).text);
  const double promoted = ta_figure(report, "promoted_words");
  const double share = promoted / ta_figure(report, "minor_words");
  char *const of_young = ta_format(" (%s of the young)", ta_percent(share).text);
  ta_print_entry(stream, "Words", "%s allocated, %s promoted%s",
                 ta_count(ta_figure(report, "allocated_words")).text, ta_count(promoted).text,
                 isfinite(share) ? of_young : "");
  free(of_young);
  ta_print_entry(stream, "Peak", "heap %s, live %s, RSS %s%s",
                 ta_bytes(ta_figure(report, "peak_heap_bytes")).text,
                 ta_bytes(ta_figure(report, "peak_live_bytes")).text,
                 ta_bytes(ta_figure(report, "peak_rss_bytes")).text,
                 ta_figure(report, "processes") > 1 ? ", in one process" : "");
  if (ta_figure(report, "processes") == 1)
    ta_print_entry(stream, "Last", "heap %s, live %s, RSS %s",
                   ta_bytes(ta_figure(report, "heap_bytes")).text,
                   ta_bytes(ta_figure(report, "live_bytes")).text,
                   ta_bytes(ta_figure(report, "rss_bytes")).text);
}

void ta_print_holes(FILE *stream, const json_t *report) {
  const json_t *const holes = json_object_get(report, "holes");
  if (!json_is_object(holes)) {
    ta_print_entry(stream, "Free", "unknown: the heap was not walked");
    return;
  }
  const bool is_partial = ta_figure(holes, "walked_share") < 1;
  const double count = ta_figure(holes, "count");
  char *const counted =
      ta_format("%s%s; largest %s%s", is_partial ? "~" : "", ta_counted(count, "hole").text,
                is_partial ? ">= " : "", ta_bytes(ta_figure(holes, "largest_bytes")).text);
  ta_print_entry(
      stream, "Free", "%s of %s at %s, in %s", ta_bytes(ta_figure(holes, "free_bytes")).text,
      ta_bytes(ta_figure(holes, "heap_bytes")).text, ta_seconds(ta_figure(holes, "at_s")).text,
      isnan(count) ? "the pools' free slots" : counted);
  free(counted);
  if (isnan(count) || json_array_size(json_object_get(holes, "by_size")) == 0)
    return;
  static const double limits[] = {0, 256, 4096, 65536, 1048576, INFINITY};
  fprintf(stream, "  %-9s%11s%11s%11s%11s%11s\n  %-9s", "holes of", "<256 B", "<4 KiB", "<64 KiB",
          "<1 MiB", "more", "hold");
  for (size_t i = 1; i < sizeof limits / sizeof *limits; i++)
    fprintf(stream, "%11s", ta_bytes(ta_bytes_in_holes(holes, limits[i - 1], limits[i])).text);
  if (is_partial)
    fprintf(stream, "  (%.0f%% seen)", floor(100 * ta_figure(holes, "walked_share")));
  fputc('\n', stream);
}

/* "file:line", from malloc. A path that is too long loses its leading folders. */
static char *place_of(const json_t *allocator, size_t columns) {
  const char *file = ta_string(allocator, "file");
  while (strlen(file) + strlen(":1234") > columns && strchr(file, '/') != NULL)
    file = strchr(file, '/') + 1;
  const double line = ta_figure(allocator, "line");
  return *file != '\0' && line > 0 ? ta_format("%s:%.0f", file, line) : ta_format("%s", file);
}

/* "function in caller", from malloc. If that is too long, the caller loses its outer modules. */
static char *name_of(const json_t *allocator, size_t columns) {
  const char *const function = ta_string(allocator, "function");
  const char *caller = ta_string(allocator, "caller");
  while (strlen(function) + strlen(" in ") + strlen(caller) > columns &&
         strchr(caller, '.') != strrchr(caller, '.'))
    caller = strchr(caller, '.') + 1;
  return ta_format("%s%s%s", function, *caller != '\0' ? " in " : "", caller);
}

void ta_print_allocators(FILE *stream, const json_t *report, size_t most) {
  enum { NAME_COLUMNS = 38, PLACE_COLUMNS = 25 };
  const json_t *const allocators = json_object_get(report, "allocators");
  ta_print_entry(stream, "Allocators", "%s",
                 json_array_size(allocators) > 0 ? "share and words, by sampling"
                 : json_is_array(allocators)     ? "too little allocation to sample"
                                                 : "unknown");
  for (size_t i = 0; i < json_array_size(allocators) && i < most; i++) {
    const json_t *const allocator = json_array_get(allocators, i);
    char *const place = place_of(allocator, PLACE_COLUMNS);
    /* A long name takes the columns that its place leaves. */
    const size_t room =
        NAME_COLUMNS + PLACE_COLUMNS - (size_t)fmin((double)strlen(place), PLACE_COLUMNS);
    char *const name = name_of(allocator, room);
    const int columns = (int)fmax(NAME_COLUMNS, fmin((double)strlen(name), (double)room));
    fprintf(stream, "  %4s %6s  ", ta_percent(ta_figure(allocator, "share")).text,
            ta_count(ta_figure(allocator, "words")).text);
    if (*place == '\0')
      fprintf(stream, "%s\n", ta_fitted(name, NAME_COLUMNS + PLACE_COLUMNS).text);
    else
      fprintf(stream, "%s %s\n", ta_padded(name, columns).text,
              ta_fitted(place, NAME_COLUMNS + PLACE_COLUMNS - columns).text);
    free(name);
    free(place);
  }
}
