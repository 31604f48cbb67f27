#include "command/check/finding.h"

#include "command/base/json.h"
#include "command/check/files.h"
#include "command/check/replay.h"
#include "command/check/sources.h"

#include <stdlib.h>
#include <string.h>

json_t *ta_finding_new(const char *kind, const char *meaning, const char *cure,
                       const char *report) {
  return json_pack("{s:o, s:n, s:n, s:n, s:n, s:b, s:i, s:i, s:o, s:s, s:o, s:n, s:n, s:[], s:n, "
                   "s:n, s:n, s:n, s:o}",
                   "kind", ta_json_text(kind), "function", "file", "line", "place", "inferred", 0,
                   "count", 1, "processes", 1, "meaning", ta_json_text(meaning), "detail", "",
                   "cure", ta_json_text(cure), "invariant", "phase", "stacks", "program",
                   "directory", "seed", "replay", "report", ta_json_text(report));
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
                     "set TMPDIR to a place with room, or raise ulimit -n, and run again", report);
  free(report);
  return finding;
}

json_t *ta_finding_read(const char *folder, const char *name) {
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

json_t *ta_finding_latest_of(const char *folder, long pid) {
  struct ta_command_line names = ta_files_named(folder, TA_FINDING_FILE "-");
  size_t end = names.count;
  while (end > 0 && ta_files_pid(names.words[end - 1]) != pid)
    end--;
  json_t *const finding =
      end == 0 ? lost_finding(pid) : ta_finding_read(folder, names.words[end - 1]);
  ta_command_line_free(&names);
  return finding;
}
