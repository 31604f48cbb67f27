/* The report of `treealloc heap` on a terminal. */
#include "command/base/text.h"
#include "command/heap/report.h"
#include "command/report/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A list ends at this many rows, or at a row with less than one in LEAST_PART of the whole. Only
 * the roots with more than one in DETAILED_PART get their paths. */
enum { MOST_ROWS = 6, LEAST_PART = 100, DETAILED_PART = 10 };

/* The runtime and the standard library keep about this much for themselves. */
enum { LEAST_LIVE_BYTES = 8192 };

static const char indent[] = "                  ";

static struct ta_label signed_bytes(double bytes) {
  return ta_label("%s%s", bytes < 0 ? "-" : "+", ta_bytes(fabs(bytes)).text);
}

/* Prints `text` after a size and its share of `whole`, and frees it. */
static void print_row(FILE *stream, double bytes, double whole, char *text) {
  const struct ta_label size = bytes < 0 ? signed_bytes(bytes) : ta_bytes(bytes);
  const struct ta_label share = bytes < 0 ? ta_label("%s", "") : ta_percent(bytes / whole);
  ta_print_wrapped(stream, ta_label("%10s %5s  ", size.text, share.text).text, text);
  free(text);
}

static void print_detail(FILE *stream, char *text) {
  ta_print_wrapped(stream, indent, text);
  free(text);
}

/* The name of a root or the function of a site, with its line and its caller. */
static char *title_of(const json_t *item) {
  char *text = ta_format("%s%s", ta_string(item, "name"), ta_string(item, "function"));
  if (ta_number(item, "line") != 0) {
    const char *const file = ta_string(item, "file");
    char *const line =
        ta_format("(%s:%lld)", *file == '/' ? ta_file_name(file) : file, ta_number(item, "line"));
    ta_append(&text, " ", line);
    free(line);
  }
  if (*ta_string(item, "via") != '\0')
    ta_append(&text, ", in ", ta_string(item, "via"));
  if (*ta_string(item, "caller") != '\0')
    ta_append(&text, ", called by ", ta_string(item, "caller"));
  return text;
}

static void print_heading(FILE *stream, const json_t *report) {
  const bool is_peak = strcmp(ta_string(report, "moment"), "peak") == 0;
  char *const text = ta_format(
      "%s (pid %lld, OCaml %s), %s%s %s", ta_file_name(ta_string(report, "executable")),
      ta_number(report, "pid"), ta_string(report, "ocaml"), is_peak ? "when most was live: " : "",
      json_is_true(json_object_get(report, "at_exit")) ? "at its exit, after" : "after",
      ta_seconds(ta_figure(report, "at_s")).text);
  ta_print_wrapped(stream, "treealloc heap: ", text);
  free(text);
}

/* Custom blocks that declare nothing are the usual cause of much that is unexplained. Some
 * releases' own channels are such blocks. */
static void print_suspects(FILE *stream, const json_t *report) {
  const json_t *const suspect = json_array_get(json_object_get(report, "undeclared"), 0);
  if (suspect == NULL)
    return;
  char *const title = title_of(suspect);
  const char *const identifier = ta_string(suspect, "identifier");
  const double blocks = ta_figure(suspect, "blocks");
  if (strcmp(identifier, "_chan") == 0)
    print_detail(stream, ta_format("Suspect: about %s, each with a buffer, opened by %s. A buffer "
                                   "may last until its channel is closed and unreachable.",
                                   ta_counted(blocks, "channel").text, title));
  else
    print_detail(stream,
                 ta_format("Suspect: about %s \"%s\" with a finaliser and no declared memory, "
                           "made by %s. Declare it with caml_alloc_custom_mem.",
                           ta_counted(blocks, "custom block").text, identifier, title));
  free(title);
}

static void print_rss(FILE *stream, const json_t *report) {
  static const char *const parts[][2] = {
      {"live_bytes", "live data in the heap"},
      {"off_heap_bytes", "live outside it: bigarrays, fibers, what custom blocks declare"},
      {"free_bytes", "garbage and free space, with the minor heap"},
      {"file_bytes", "code and mapped files"}};
  const json_t *const rss = json_object_get(report, "rss");
  const double whole = ta_figure(report, "rss_bytes"), rest = ta_figure(rss, "unexplained_bytes");
  fprintf(stream, "\nResident memory: %s\n", ta_bytes(whole).text);
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    print_row(stream, ta_figure(rss, parts[i][0]), whole, ta_format("%s", parts[i][1]));
  print_row(stream, rest, whole,
            ta_format(rest < 0 ? "live, but not resident: never touched, or swapped out"
                               : "unexplained: C's malloc, stacks, the runtime's tables"));
  if (rest > whole / 4)
    print_suspects(stream, report);
}

static void print_path(FILE *stream, const json_t *root) {
  const json_t *const group = json_object_get(root, "largest_group");
  const json_t *const allocator = json_array_get(json_object_get(root, "allocated_by"), 0);
  const json_t *step = NULL;
  char *path = NULL;
  size_t i = 0;
  json_array_foreach(json_object_get(root, "path"), i, step) {
    ta_append(&path, " -> ", json_string_value(step));
  }
  if (allocator != NULL)
    print_detail(stream, ta_format("most is from %s", ta_string(allocator, "function")));
  if (path == NULL)
    return;
  print_detail(stream,
               ta_format("largest group: %s x %s, %s", ta_count(ta_figure(group, "blocks")).text,
                         ta_string(group, "what"), ta_bytes(ta_figure(group, "bytes")).text));
  print_detail(stream, ta_format("path: %s", path));
  free(path);
}

static void print_list(FILE *stream, const char *heading, const json_t *report, const char *key) {
  const json_t *const items = json_object_get(report, key), *item = NULL;
  const double whole = (double)ta_both_bytes(report);
  size_t i = 0;
  if (json_array_size(items) > 0)
    fprintf(stream, "\n%s\n", heading);
  json_array_foreach(items, i, item) {
    const bool is_root = json_object_get(item, "name") != NULL;
    const double bytes = is_root ? ta_figure(item, "retained_bytes") : (double)ta_both_bytes(item);
    if (i == MOST_ROWS || (i > 0 && bytes < whole / LEAST_PART))
      break;
    print_row(stream, bytes, whole, title_of(item));
    if (is_root && (i == 0 || bytes > whole / DETAILED_PART))
      print_path(stream, item);
  }
}

static void print_changes(FILE *stream, const char *what, const json_t *changes) {
  const double most = ta_figure(json_array_get(changes, 0), "grown_bytes");
  for (size_t i = 0; i < json_array_size(changes) && i < MOST_ROWS / 2; i++) {
    const double bytes = ta_figure(json_array_get(changes, i), "grown_bytes");
    if (bytes <= 0 || bytes < most / LEAST_PART)
      break;
    char *const title = title_of(json_array_get(changes, i));
    ta_print_wrapped(stream, ta_label("%10s  %s ", signed_bytes(bytes).text, what).text, title);
    free(title);
  }
}

static void print_growth(FILE *stream, const json_t *report) {
  const json_t *const growth = json_object_get(report, "growth");
  if (growth == NULL)
    return;
  fprintf(stream, "\nWhat grew in the %s since the last snapshot: live data %s, RSS %s\n",
          ta_seconds(ta_figure(report, "at_s") - ta_figure(growth, "since_s")).text,
          signed_bytes((double)ta_both_bytes(growth)).text,
          signed_bytes(ta_figure(growth, "rss_bytes")).text);
  print_changes(stream, "kept by", json_object_get(growth, "roots"));
  print_changes(stream, "made by", json_object_get(growth, "sites"));
}

void ta_heap_print_screen(FILE *stream, const json_t *report) {
  const json_t *const notes = json_object_get(report, "notes"), *note = NULL;
  const bool has_snapshot = json_object_get(report, "rss") != NULL;
  size_t i = 0;
  if (has_snapshot) {
    print_heading(stream, report);
    print_rss(stream, report);
    if (ta_both_bytes(report) < LEAST_LIVE_BYTES) {
      fputs("\nNext to nothing is live.\n", stream);
    } else {
      print_list(stream, "What keeps the live data", report, "roots");
      print_list(stream, "Who allocated it", report, "sites");
    }
    print_growth(stream, report);
    fputs(json_array_size(notes) > 0 ? "\n" : "", stream);
  }
  json_array_foreach(notes, i, note) {
    if (has_snapshot)
      ta_print_wrapped(stream, "Note: ", json_string_value(note));
    else
      ta_print_line(stream, "treealloc: ", json_string_value(note));
  }
}
