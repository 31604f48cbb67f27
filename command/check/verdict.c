#include "command/check/verdict.h"

#include "command/base/contents.h"
#include "command/base/failure.h"
#include "command/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Here `process` is the end of the names of one process's files, from its pid on. */
static bool open_file(struct ta_contents *file, const char *folder, const char *name,
                      const char *process) {
  char *const path = ta_format("%s/%s.%s", folder, name, process);
  const bool opened = ta_contents_open(file, path);
  free(path);
  return opened;
}

static long pid_of(const char *process) {
  return strtol(process, NULL, 10);
}

static bool has_reported(const char *folder, const char *process) {
  struct ta_contents file;
  const bool exists = open_file(&file, folder, TA_FINDING_FILE, process);
  ta_contents_close(&file);
  return exists;
}

static size_t seen_bytes(const char *folder, const char *process) {
  struct ta_contents file;
  open_file(&file, folder, TA_SEEN_FILE, process);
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

static bool print_unseen_errors(const char *folder, const char *process) {
  struct ta_contents log;
  open_file(&log, folder, TA_LOG_FILE, process);
  const char *const error = ta_contents_find(&log, seen_bytes(folder, process), TA_ERROR_BEGIN);
  if (error != NULL) {
    fprintf(stderr,
            "treealloc: memory-error: process %ld ended before it could explain what Valgrind "
            "found\n",
            pid_of(process));
    print_log(&log, error);
  }
  ta_contents_close(&log);
  return error != NULL;
}

/* What follows `prefix` in `name`, or NULL if `name` does not start so. */
static const char *after(const char *prefix, const char *name) {
  return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static DIR *open_folder(const char *folder) {
  DIR *const entries = opendir(folder);
  if (entries == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot read the findings in '%s': %s", folder, strerror(errno));
  return entries;
}

bool ta_verdict_has_finding(const char *folder) {
  DIR *const entries = open_folder(folder);
  bool found = false;
  for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
    const char *const logger = after(TA_LOG_FILE ".", entry->d_name);
    if (logger == NULL)
      found |= after(TA_FINDING_FILE ".", entry->d_name) != NULL;
    else
      found |= has_reported(folder, logger) || print_unseen_errors(folder, logger);
  }
  closedir(entries);
  return found;
}

void ta_verdict_require_room(const char *folder, bool for_logs) {
  char *const path = ta_format("%s/room", folder);
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || (for_logs && write(file, "", 1) != 1))
    ta_fail(TA_EXIT_FAILURE,
            "findings may have been lost, because '%s' cannot be written to: %s\n"
            "Set TMPDIR to a place with room, and run again.",
            folder, strerror(errno));
  close(file);
  free(path);
}

bool ta_verdict_lacked_valgrind(const char *folder) {
  char *const path = ta_format("%s/" TA_NO_VALGRIND_FILE, folder);
  const bool exists = access(path, F_OK) == 0;
  free(path);
  return exists;
}

static bool open_log_of(struct ta_contents *log, const char *folder, long pid) {
  DIR *const entries = open_folder(folder);
  bool opened = false;
  for (const struct dirent *entry; !opened && (entry = readdir(entries)) != NULL;) {
    const char *const logger = after(TA_LOG_FILE ".", entry->d_name);
    opened = logger != NULL && pid_of(logger) == pid && open_file(log, folder, TA_LOG_FILE, logger);
  }
  closedir(entries);
  return opened;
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
  struct ta_contents log = {"", 0};
  /* Until it has opened its log, Valgrind complains on standard error. */
  const bool failed =
      open_log_of(&log, folder, child.pid) ? tells_of_failure(&log) : WIFEXITED(child.wait_status);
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
