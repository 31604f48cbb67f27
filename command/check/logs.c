#include "command/check/logs.h"

#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/check/document.h"
#include "command/check/files.h"
#include "command/check/finding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool open_file_of(struct ta_contents *file, const char *folder, const char *name,
                         const char *process) {
  char *const whole = ta_format("%s.%s", name, process);
  const bool opened = ta_files_open(file, folder, whole);
  free(whole);
  return opened;
}

static bool has_file(const char *folder, const char *name, const char *process) {
  struct ta_contents file;
  const bool exists = open_file_of(&file, folder, name, process);
  ta_contents_close(&file);
  return exists;
}

static size_t seen_bytes(const char *folder, const char *process) {
  struct ta_contents file;
  open_file_of(&file, folder, TA_SEEN_FILE, process);
  char *const digits = ta_format("%.*s", (int)file.bytes, file.start);
  const size_t bytes = strtoul(digits, NULL, 10);
  free(digits);
  ta_contents_close(&file);
  return bytes;
}

/* The log from `start` on, indented and without the marker lines, from malloc. */
static char *excerpt(const struct ta_contents *log, const char *start) {
  enum { MOST_LINES = 200 };
  char *const lines = ta_format("%.*s", (int)(log->start + log->bytes - start), start);
  char *text = ta_format("%s", ""), *rest = lines;
  for (int count = 0; rest != NULL && *rest != '\0' && count < MOST_LINES; count++) {
    const char *const line = strsep(&rest, "\n");
    if (strstr(line, TA_ERROR_BEGIN) == NULL && strstr(line, TA_ERROR_END) == NULL) {
      ta_append(&text, "", "  ");
      ta_append(&text, "", line);
      ta_append(&text, "", "\n");
    }
  }
  free(lines);
  return text;
}

/* A frame reads `at 0x10F2: FUNCTION (PLACE)`. Those of Valgrind's own memcpy and the like come
 * first, and are passed over. */
static void name_function(json_t *finding, const char *text) {
  for (const char *frame = text; (frame = strstr(frame, " 0x")) != NULL; frame++) {
    char *const line = ta_format("%.*s", (int)strcspn(frame, "\n"), frame);
    char *const name = strstr(line, ": "), *const place = strrchr(line, '(');
    const bool named = name != NULL && place > name + 2 && strstr(place, "vg_replace") == NULL &&
                       strstr(place, "vgpreload") == NULL;
    if (named) {
      place[-1] = place[strcspn(place, ")")] = '\0';
      json_object_set_new(finding, "function", ta_json_text(name + 2));
      json_object_set_new(finding, "place", ta_json_text(place + 1));
    }
    free(line);
    if (named)
      return;
  }
}

static void add_unseen_errors(json_t *document, const char *folder, const char *name) {
  struct ta_contents log;
  ta_files_open(&log, folder, name);
  const char *const error =
      ta_contents_find(&log, seen_bytes(folder, ta_files_process(name)), TA_ERROR_BEGIN);
  if (error != NULL) {
    char *const text = excerpt(&log, error);
    char *const report = ta_format("treealloc: memory-error: process %ld ended before it could "
                                   "explain what Valgrind found\n%s",
                                   ta_files_pid(name), text);
    json_t *const finding = ta_finding_new("memory-error", "an invalid use of memory",
                                           "check the pointer and the size", report);
    name_function(finding, text);
    json_object_set_new(finding, "detail", ta_json_take_text(text));
    ta_document_add_finding(document, finding);
    free(report);
  }
  ta_contents_close(&log);
}

void ta_logs_add_errors(json_t *document, const char *folder, bool has_host) {
  struct ta_command_line names = ta_files_named(folder, TA_LOG_FILE ".");
  for (size_t i = 0; i < names.count; i++) {
    const char *const process = ta_files_process(names.words[i]);
    const bool is_stamped = strchr(process, '.') != NULL;
    /* What follows a finding that ended the process is most likely its consequence. */
    if ((is_stamped || !has_host) && !has_file(folder, TA_FINDING_FILE "-0", process))
      add_unseen_errors(document, folder, names.words[i]);
  }
  ta_command_line_free(&names);
}

/* Valgrind has no exit status that tells its own failure from the program's. But with -q, its
 * log holds its own name only when it gives up. */
static bool tells_of_failure(const struct ta_contents *log) {
  static const char *const signs[] = {"valgrind: ", "Valgrind: ", "Valgrind's memory management",
                                      "VALGRIND INTERNAL ERROR"};
  for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
    if (ta_contents_find(log, 0, signs[i]) != NULL)
      return true;
  return false;
}

static void show_failure(const struct ta_contents *log) {
  char *const text = excerpt(log, log->start);
  for (char *rest = text; rest != NULL && *rest != '\0';)
    ta_print_line(stderr, "", strsep(&rest, "\n"));
  free(text);
  fputs("treealloc: Valgrind itself failed, as it says above; --no-valgrind checks without it\n",
        stderr);
  if (ta_contents_find(log, 0, "debuginfo reader") != NULL)
    fputs("If clang compiled any of the program, give it -gdwarf-4.\n", stderr);
}

bool ta_logs_show_failure(const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_LOG_FILE ".");
  bool failed = false;
  for (size_t i = 0; i < names.count && !failed; i++) {
    struct ta_contents log;
    ta_files_open(&log, folder, names.words[i]);
    failed = tells_of_failure(&log);
    if (failed)
      show_failure(&log);
    ta_contents_close(&log);
  }
  ta_command_line_free(&names);
  return failed;
}

bool ta_logs_are_missing(const char *folder) {
  struct ta_command_line names = ta_files_named(folder, TA_RESTARTING_FILE ".");
  bool missing = false;
  for (size_t i = 0; i < names.count; i++)
    missing |= !has_file(folder, TA_LOG_FILE, ta_files_process(names.words[i]));
  ta_command_line_free(&names);
  return missing;
}
