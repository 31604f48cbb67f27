#include "command/check/sarif.h"

#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/check/sources.h"
#include "command/report/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCHEMA                                                                                     \
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_NAME "%SRCROOT%"

static json_t *uri_of(const char *scheme, const char *path, const char *suffix) {
  char *const encoded = ta_allocate(strlen(path) + 1, strlen("%XX"));
  for (char *end = encoded; *path != '\0'; path++) {
    const bool is_plain = isalnum((unsigned char)*path) || strchr("/-._~", *path) != NULL;
    end += sprintf(end, is_plain ? "%c" : "%%%02X", (unsigned char)*path);
  }
  json_t *const uri = json_sprintf("%s%s%s", scheme, encoded, suffix);
  free(encoded);
  return uri;
}

/* In a result's message, square brackets would make a link, and braces a placeholder. */
static json_t *message_of(const char *text) {
  char *const linkless = ta_escape(text, "[]", "\\");
  char *const opened = ta_escape(linkless, "{", "{");
  json_t *const message =
      json_pack("{s:o}", "text", ta_json_take_text(ta_escape(opened, "}", "}")));
  free(opened);
  free(linkless);
  return message;
}

static bool is_in_project(const json_t *frame) {
  const char *const file = ta_string(frame, "file");
  char *const path = ta_format("%s/%s", ta_sources_root(), file);
  const bool found = *file != '\0' && *file != '/' && access(path, F_OK) == 0;
  free(path);
  return found;
}

/* A frame has a `function`, `file` and `line`, each of which may be null. So has a finding. */
static json_t *location_of(const json_t *frame) {
  const char *const file = ta_string(frame, "file"), *const function = ta_string(frame, "function");
  json_t *const location = json_object();
  json_t *const artifact =
      is_in_project(frame)
          ? json_pack("{s:o, s:s}", "uri", uri_of("", file, ""), "uriBaseId", ROOT_NAME)
      : *file == '/' ? json_pack("{s:o}", "uri", uri_of("file://", file, ""))
                     : NULL;
  if (artifact != NULL)
    json_object_set_new(location, "physicalLocation",
                        json_pack("{s:o, s:{s:O}}", "artifactLocation", artifact, "region",
                                  "startLine", json_object_get(frame, "line")));
  if (*function != '\0') {
    json_object_set_new(
        location, "logicalLocations",
        json_pack("[{s:s, s:s}]", "fullyQualifiedName", function, "kind", "function"));
    json_object_set_new(location, "message", message_of(function));
  }
  return location;
}

/* The frame of a stack that lies in the project and is nearest to the fault, or NULL. */
static const json_t *innermost_in_project(const json_t *stack) {
  const json_t *const frames = json_object_get(stack, "frames");
  for (size_t i = 0; i < json_array_size(frames); i++)
    if (is_in_project(json_array_get(frames, i)))
      return json_array_get(frames, i);
  return NULL;
}

/* GitHub can mark only the project's own lines, so a fault in a library is shown where the project
 * calls it. It refuses a result with no file, which therefore gets the project's folder. */
static json_t *main_location(const json_t *finding) {
  const json_t *const stacks = json_object_get(finding, "stacks");
  const json_t *frame = is_in_project(finding) ? finding : NULL;
  for (size_t i = 0; frame == NULL && i < json_array_size(stacks); i++)
    frame = innermost_in_project(json_array_get(stacks, i));
  json_t *const location = location_of(frame != NULL ? frame : finding);
  if (json_object_get(location, "physicalLocation") == NULL)
    json_object_set_new(
        location, "physicalLocation",
        json_pack("{s:{s:s, s:s}}", "artifactLocation", "uri", ".", "uriBaseId", ROOT_NAME));
  return location;
}

static json_t *stack_of(const json_t *stack) {
  const json_t *const frames = json_object_get(stack, "frames");
  json_t *const list = json_array();
  for (size_t i = 0; i < json_array_size(frames); i++)
    json_array_append_new(list,
                          json_pack("{s:o}", "location", location_of(json_array_get(frames, i))));
  return json_pack("{s:o, s:o}", "message", message_of(ta_string(stack, "heading")), "frames",
                   list);
}

static json_t *summary_of(const json_t *finding) {
  const char *const function = ta_string(finding, "function");
  const char *const replay = ta_string(finding, "replay");
  char *const text =
      ta_format("%s%s%s.\n%s\nCure: %s.%s%s", function, *function == '\0' ? "" : ": ",
                ta_string(finding, "meaning"), ta_string(finding, "detail"),
                ta_string(finding, "cure"), *replay == '\0' ? "" : "\nReplay: ", replay);
  json_t *const message = message_of(text);
  free(text);
  return message;
}

/* The index of the rule for this kind of finding, which is added if it is new. */
static size_t rule_for(json_t *rules, const json_t *finding) {
  const char *const kind = ta_string(finding, "kind");
  for (size_t i = 0; i < json_array_size(rules); i++)
    if (strcmp(ta_string(json_array_get(rules, i), "id"), kind) == 0)
      return i;
  const char *const meaning = ta_string(finding, "meaning");
  json_array_append_new(rules,
                        json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s}}", "id", kind,
                                  "shortDescription", "text", meaning, "fullDescription", "text",
                                  meaning, "help", "text", ta_string(finding, "cure")));
  return json_array_size(rules) - 1;
}

static json_t *result_of(const json_t *finding, json_t *rules) {
  const json_t *const stacks = json_object_get(finding, "stacks");
  json_t *const converted = json_array(), *const related = json_array();
  for (size_t i = 0; i < json_array_size(stacks); i++) {
    const json_t *const stack = json_array_get(stacks, i);
    const json_t *const frame = innermost_in_project(stack);
    json_array_append_new(converted, stack_of(stack));
    if (frame == NULL)
      continue;
    json_t *const location = location_of(frame);
    json_object_set_new(location, "id", ta_json_count(i));
    json_object_set_new(location, "message", message_of(ta_string(stack, "heading")));
    json_array_append_new(related, location);
  }
  return json_pack("{s:s, s:o, s:s, s:o, s:[o], s:o, s:o, s:O}", "ruleId",
                   ta_string(finding, "kind"), "ruleIndex", ta_json_count(rule_for(rules, finding)),
                   "level", "error", "message", summary_of(finding), "locations",
                   main_location(finding), "relatedLocations", related, "stacks", converted,
                   "occurrenceCount", json_object_get(finding, "count"));
}

static json_t *invocation_of(const json_t *document) {
  const json_t *const warnings = json_object_get(document, "warnings");
  json_t *const notifications = json_array();
  for (size_t i = 0; i < json_array_size(warnings); i++)
    json_array_append_new(notifications,
                          json_pack("{s:s, s:o}", "level", "warning", "message",
                                    message_of(json_string_value(json_array_get(warnings, i)))));
  return json_pack("{s:O, s:o}", "executionSuccessful", json_object_get(document, "complete"),
                   "toolExecutionNotifications", notifications);
}

void ta_sarif_print(FILE *stream, const json_t *document) {
  const json_t *const findings = json_object_get(document, "findings");
  const char *const root = ta_sources_root();
  json_t *const rules = json_array(), *const results = json_array();
  for (size_t i = 0; i < json_array_size(findings); i++)
    json_array_append_new(results, result_of(json_array_get(findings, i), rules));
  json_t *const run = json_pack(
      "{s:{s:{s:s, s:o}}, s:[o], s:{s:{s:o}}, s:o}", "tool", "driver", "name", "treealloc", "rules",
      rules, "invocations", invocation_of(document), "originalUriBaseIds", ROOT_NAME, "uri",
      uri_of("file://", root, strcmp(root, "/") == 0 ? "" : "/"), "results", results);
  json_t *const log =
      json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
  ta_print_json(stream, log);
  json_decref(log);
}
