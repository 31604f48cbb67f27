#include "command/check/document.h"

#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/check/files.h"
#include "command/check/finding.h"
#include "command/check/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

/* The document of a `treealloc check` that ran under this one, as a dune rule may have it. */
#define NESTED_FILE "nested"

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

void ta_document_add_finding(json_t *document, json_t *finding) {
  merge(document, finding);
}

void ta_document_warn(json_t *document, const char *warning) {
  json_t *const warnings = json_object_get(document, "warnings");
  json_t *const text = ta_json_text(warning);
  bool is_new = true;
  for (size_t i = 0; i < json_array_size(warnings); i++)
    is_new &= !json_equal(json_array_get(warnings, i), text);
  if (is_new)
    json_array_append(warnings, text);
  json_decref(text);
}

/* One process may have the same finding twice, from two instructions of one line. So its own are
 * merged first. */
static void gather_findings(json_t *document, const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_FINDING_FILE "-");
  json_t *const own = json_pack("{s:[]}", "findings");
  json_t *const list = json_object_get(own, "findings");
  for (size_t i = 0; i < names.count; i++) {
    json_object_set_new(merge(own, ta_finding_read(folder, names.words[i])), "processes",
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
      ta_document_warn(document, line);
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
    ta_document_warn(document, json_string_value(json_array_get(warnings, i)));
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

json_t *ta_document_gather(const char *folder) {
  json_t *const document =
      json_pack("{s:i, s:o, s:o, s:[], s:[]}", "format_version", FORMAT_VERSION, "root",
                ta_json_text(ta_sources_root()), "programs",
                ta_json_count(ta_files_count(folder, TA_STARTED_FILE ".")), "findings", "warnings");
  gather_findings(document, folder);
  gather_files(document, folder, TA_WARNINGS_FILE ".", add_warnings);
  gather_files(document, folder, NESTED_FILE ".", add_nested);
  return document;
}

void ta_document_hand_up(const json_t *document, const char *outer) {
  char *const path = ta_format("%s/" NESTED_FILE ".XXXXXX", outer);
  const int file = mkstemp(path);
  if (file < 0 || json_dumpfd(document, file, JSON_COMPACT) != 0)
    ta_warn("warning: cannot hand the findings to the treealloc check that has '%s'", outer);
  if (file >= 0)
    close(file);
  free(path);
}
