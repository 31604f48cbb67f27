#include "command/check/findings.h"

#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/check/files.h"
#include "command/check/request.h"
#include "command/check/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

/* The document of a `treealloc check` that ran under this one, as a dune rule may have it. */
#define NESTED_FILE "nested"

json_t *ta_finding_new(const char *kind, const char *meaning, const char *cure,
                       const char *report) {
  return json_pack("{s:o, s:n, s:n, s:n, s:n, s:b, s:i, s:i, s:o, s:s, s:o, s:n, s:n, s:[], s:n, "
                   "s:n, s:n, s:n, s:o}",
                   "kind", ta_json_text(kind), "function", "file", "line", "place", "inferred", 0,
                   "count", 1, "processes", 1, "meaning", ta_json_text(meaning), "detail", "",
                   "cure", ta_json_text(cure), "invariant", "phase", "stacks", "program",
                   "directory", "seed", "replay", "report", ta_json_text(report));
}

/* The frame that tells a finding from others of its kind. */
static const json_t *telling_frame(const json_t *finding) {
  if (json_is_string(json_object_get(finding, "function")))
    return finding;
  return json_array_get(
      json_object_get(json_array_get(json_object_get(finding, "stacks"), 0), "frames"), 0);
}

static bool agree(const json_t *one, const json_t *other, const char *key) {
  const json_t *const a = json_object_get(one, key), *const b = json_object_get(other, key);
  return a == b || json_equal(a, b);
}

/* Without a line, a function's offset differs between the programs that it is linked into. */
static bool is_same_finding(const json_t *one, const json_t *other) {
  const json_t *const a = telling_frame(one), *const b = telling_frame(other);
  return agree(one, other, "kind") && agree(one, other, "invariant") && agree(a, b, "function") &&
         agree(a, b, "file") && agree(a, b, "line") &&
         (strcmp(ta_string(a, "function"), "??") != 0 || agree(a, b, "place"));
}

static void add_up(json_t *sum, const json_t *more, const char *key) {
  json_object_set_new(sum, key,
                      json_integer(json_integer_value(json_object_get(sum, key)) +
                                   json_integer_value(json_object_get(more, key))));
}

/* Returns the finding that stands for it in the document. */
static json_t *merge(json_t *document, json_t *finding) {
  json_t *const findings = json_object_get(document, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *const earlier = json_array_get(findings, i);
    if (is_same_finding(earlier, finding)) {
      add_up(earlier, finding, "count");
      add_up(earlier, finding, "processes");
      json_decref(finding);
      return earlier;
    }
  }
  json_array_append_new(findings, finding);
  return finding;
}

void ta_findings_add(json_t *document, json_t *finding) {
  merge(document, finding);
}

void ta_findings_warn(json_t *document, const char *warning) {
  json_t *const warnings = json_object_get(document, "warnings");
  json_t *const text = ta_json_text(warning);
  bool is_new = true;
  for (size_t i = 0; i < json_array_size(warnings); i++)
    is_new &= !json_equal(json_array_get(warnings, i), text);
  if (is_new)
    json_array_append(warnings, text);
  json_decref(text);
}

/* A finding's file, as it is read. */
struct reading {
  json_t *finding;
  json_t *frames; /* of the latest stack, or NULL for the culprit */
  json_t *frame;  /* the latest; the culprit's fields are the finding's own */
  const char *directory;
  char *program;
};

static bool is_among(const char *key, const char *const *keys) {
  while (*keys != NULL && strcmp(*keys, key) != 0)
    keys++;
  return *keys != NULL;
}

static void read_frame_field(struct reading *reading, const char *key, const char *text) {
  if (strcmp(key, "function") == 0 && reading->frames != NULL) {
    reading->frame = json_pack("{s:n, s:n, s:n}", "function", "file", "line");
    json_array_append_new(reading->frames, reading->frame);
  }
  json_object_set_new(reading->frame, key,
                      strcmp(key, "line") == 0 ? ta_json_count(strtoull(text, NULL, 10))
                      : strcmp(key, "file") == 0
                          ? ta_json_take_text(ta_sources_find(text, reading->directory))
                          : ta_json_text(text));
}

static void read_field(struct reading *reading, const char *key, const char *text) {
  static const char *const of_frames[] = {"function", "place", "file", "line", NULL};
  static const char *const plain[] = {"kind",  "meaning",   "cure", "detail",
                                      "phase", "invariant", "seed", NULL};
  json_t *const finding = reading->finding;
  if (is_among(key, of_frames)) {
    read_frame_field(reading, key, text);
  } else if (is_among(key, plain)) {
    json_object_set_new(finding, key, ta_json_text(text));
  } else if (strcmp(key, "text") == 0) {
    json_object_set_new(finding, "report", ta_json_text(text));
  } else if (strcmp(key, "count") == 0) {
    json_object_set_new(finding, key, ta_json_count(strtoull(text, NULL, 10)));
  } else if (strcmp(key, "inferred") == 0) {
    json_object_set_new(finding, key, json_true());
  } else if (strcmp(key, "stack") == 0) {
    reading->frames = json_array();
    json_array_append_new(
        json_object_get(finding, "stacks"),
        json_pack("{s:o, s:o}", "heading", ta_json_text(text), "frames", reading->frames));
  } else if (strcmp(key, "directory") == 0) {
    reading->directory = text;
    json_object_set_new(finding, key, ta_json_text(text));
  } else if (strcmp(key, "argument") == 0) {
    char *const word = ta_pasteable_word(text);
    ta_append(&reading->program, " ", word);
    free(word);
  }
}

static json_t *lost_finding(long pid) {
  char *const report = ta_format("treealloc: lost-report: process %ld had a finding, but could not "
                                 "write it down\n  It may have printed it on its standard error.\n",
                                 pid);
  json_t *const finding =
      ta_finding_new("lost-report", "a process could not write down its finding",
                     "set TMPDIR to a place with room, and run again", report);
  free(report);
  return finding;
}

static json_t *read_finding(const char *folder, const char *name) {
  struct reading reading = {.finding = lost_finding(ta_files_pid(name)), .directory = ""};
  reading.frame = reading.finding;
  struct ta_contents file;
  static const char last[] = "\0end=";
  if (ta_files_open(&file, folder, name) && file.bytes >= sizeof last &&
      memcmp(file.start + file.bytes - sizeof last, last, sizeof last) == 0) {
    for (const char *field = file.start; field < file.start + file.bytes;
         field += strlen(field) + 1) {
      const size_t length = strcspn(field, "=");
      char *const key = ta_format("%.*s", (int)length, field);
      read_field(&reading, key, field + length + (field[length] != '\0'));
      free(key);
    }
  }
  json_object_set_new(reading.finding, "program", ta_json_take_text(reading.program));
  ta_contents_close(&file);
  return reading.finding;
}

json_t *ta_findings_latest_of(const char *folder, long pid) {
  struct ta_command_line names = ta_files_named(folder, TA_FINDING_FILE "-");
  size_t end = names.count;
  while (end > 0 && ta_files_pid(names.words[end - 1]) != pid)
    end--;
  json_t *const finding = end == 0 ? lost_finding(pid) : read_finding(folder, names.words[end - 1]);
  ta_command_line_free(&names);
  return finding;
}

/* One process may have the same finding twice, from two instructions of one line. So its own are
 * merged first. */
static void gather_findings(json_t *document, const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_FINDING_FILE "-");
  json_t *const own = json_pack("{s:[]}", "findings");
  json_t *const list = json_object_get(own, "findings");
  for (size_t i = 0; i < names.count; i++) {
    json_object_set_new(merge(own, read_finding(folder, names.words[i])), "processes",
                        json_integer(1));
    const char *const next = names.words[i + 1];
    if (next != NULL && strcmp(ta_files_process(next), ta_files_process(names.words[i])) == 0)
      continue;
    for (size_t j = 0; j < json_array_size(list); j++)
      merge(document, json_incref(json_array_get(list, j)));
    json_array_clear(list);
  }
  json_decref(own);
  ta_command_line_free(&names);
}

static void add_warnings(json_t *document, const struct ta_contents *file) {
  char *const lines = ta_format("%.*s", (int)file->bytes, file->start);
  for (char *rest = lines, *line; (line = strsep(&rest, "\n")) != NULL;)
    if (*line != '\0')
      ta_findings_warn(document, line);
  free(lines);
}

static void add_nested(json_t *document, const struct ta_contents *file) {
  json_t *const inner = json_loadb(file->start, file->bytes, 0, NULL);
  const json_t *const findings = json_object_get(inner, "findings");
  const json_t *const warnings = json_object_get(inner, "warnings");
  add_up(document, inner, "programs");
  for (size_t i = 0; i < json_array_size(findings); i++)
    merge(document, json_incref(json_array_get(findings, i)));
  for (size_t i = 0; i < json_array_size(warnings); i++)
    ta_findings_warn(document, json_string_value(json_array_get(warnings, i)));
  json_decref(inner);
}

static void gather_files(json_t *document, const char *folder, const char *prefix,
                         void (*add)(json_t *document, const struct ta_contents *file)) {
  struct ta_command_line names = ta_files_named(folder, prefix);
  for (size_t i = 0; i < names.count; i++) {
    struct ta_contents file;
    ta_files_open(&file, folder, names.words[i]);
    add(document, &file);
    ta_contents_close(&file);
  }
  ta_command_line_free(&names);
}

json_t *ta_findings_gather(const char *folder) {
  json_t *const document =
      json_pack("{s:i, s:o, s:o, s:[], s:[]}", "format_version", FORMAT_VERSION, "root",
                ta_json_text(ta_sources_root()), "programs",
                ta_json_count(ta_files_count(folder, TA_STARTED_FILE ".")), "findings", "warnings");
  gather_findings(document, folder);
  gather_files(document, folder, TA_WARNINGS_FILE ".", add_warnings);
  gather_files(document, folder, NESTED_FILE ".", add_nested);
  return document;
}

void ta_findings_hand_up(const json_t *document, const char *outer) {
  char *const path = ta_format("%s/" NESTED_FILE ".XXXXXX", outer);
  const int file = mkstemp(path);
  if (file < 0 || json_dumpfd(document, file, JSON_COMPACT) != 0)
    ta_warn("warning: cannot hand the findings to the treealloc check that has '%s'", outer);
  if (file >= 0)
    close(file);
  free(path);
}
