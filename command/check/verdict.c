#include "command/check/verdict.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static bool open_file(struct ta_contents *file, const char *folder, const char *name, long pid) {
  char *const path = ta_format("%s/%s.%ld", folder, name, pid);
  const bool opened = ta_contents_open(file, path);
  free(path);
  return opened;
}

static bool has_reported(const char *folder, long pid) {
  struct ta_contents file;
  const bool exists = open_file(&file, folder, TA_FINDING_FILE, pid);
  ta_contents_close(&file);
  return exists;
}

static size_t seen_bytes(const char *folder, long pid) {
  struct ta_contents file;
  open_file(&file, folder, TA_SEEN_FILE, pid);
  char *const digits = ta_format("%.*s", (int)file.bytes, file.start);
  const size_t bytes = strtoul(digits, NULL, 10);
  free(digits);
  ta_contents_close(&file);
  return bytes;
}

/* Prints the log from `start` on, without the marker lines. */
static void print_log(const struct ta_contents *log, const char *start) {
  const char *const end = log->start + log->bytes;
  while (start < end) {
    const char *const newline = memchr(start, '\n', (size_t)(end - start));
    const struct ta_contents line = {start, (size_t)((newline != NULL ? newline : end) - start)};
    if (ta_contents_find(&line, 0, TA_ERROR_BEGIN) == NULL &&
        ta_contents_find(&line, 0, TA_ERROR_END) == NULL)
      fprintf(stderr, "  %.*s\n", (int)line.bytes, line.start);
    start += line.bytes + 1;
  }
}

static bool print_unseen_errors(const char *folder, long pid) {
  struct ta_contents log;
  open_file(&log, folder, TA_LOG_FILE, pid);
  const char *const error = ta_contents_find(&log, seen_bytes(folder, pid), TA_ERROR_BEGIN);
  if (error != NULL) {
    fprintf(stderr,
            "treealloc: memory-error: process %ld ended before it could explain what Valgrind "
            "found\n",
            pid);
    print_log(&log, error);
  }
  ta_contents_close(&log);
  return error != NULL;
}

/* The PID in `name` if that is `prefix` and a PID, or else 0. */
static long pid_after(const char *prefix, const char *name) {
  return strncmp(name, prefix, strlen(prefix)) == 0 ? strtol(name + strlen(prefix), NULL, 10) : 0;
}

bool ta_verdict_has_finding(const char *folder) {
  DIR *const entries = opendir(folder);
  if (entries == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot read the findings in '%s': %s", folder, strerror(errno));
  bool found = false;
  for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
    const long logger = pid_after(TA_LOG_FILE ".", entry->d_name);
    if (logger == 0)
      found |= pid_after(TA_FINDING_FILE ".", entry->d_name) != 0;
    else
      found |= has_reported(folder, logger) || print_unseen_errors(folder, logger);
  }
  closedir(entries);
  return found;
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

bool ta_verdict_valgrind_failed(const char *folder, struct ta_child child) {
  if (child.wait_status == 0)
    return false;
  struct ta_contents log;
  /* Until it has opened its log, Valgrind complains on standard error. */
  const bool failed = open_file(&log, folder, TA_LOG_FILE, child.pid)
                          ? tells_of_failure(&log)
                          : WIFEXITED(child.wait_status);
  if (failed) {
    print_log(&log, log.start);
    fputs("treealloc: Valgrind itself failed, as it says above; --no-valgrind checks without it\n",
          stderr);
    if (ta_contents_find(&log, 0, "debuginfo reader") != NULL)
      fputs("If clang compiled any of the program, give it -gdwarf-4.\n", stderr);
  }
  ta_contents_close(&log);
  return failed;
}
