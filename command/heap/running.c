#include "command/heap/running.h"

#include "command/base/failure.h"
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/launch/protocol.h"
#include "timer/heap/control.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A program that has only just been started gets this long to load the module. */
enum { PATIENCE_STEPS = 100, STEP_US = 20000, MOST_GENERATIONS = 64 };

/* The first record of /proc/PID/`name` that holds `text`, from malloc; or NULL, with errno set if
 * the file cannot be read. */
static char *find_record(pid_t pid, const char *name, char separator, const char *text) {
  char *const path = ta_format("/proc/%d/%s", (int)pid, name);
  FILE *const file = fopen(path, "re");
  free(path);
  if (file == NULL)
    return NULL;
  char *record = NULL;
  bool is_found = false;
  for (size_t capacity = 0; !is_found && getdelim(&record, &capacity, separator, file) > 0;)
    is_found = strstr(record, text) != NULL;
  fclose(file);
  errno = 0;
  if (is_found)
    return record;
  free(record);
  return NULL;
}

static bool has_record(pid_t pid, const char *name, char separator, const char *text) {
  char *const record = find_record(pid, name, separator, text);
  const bool is_found = record != NULL;
  free(record);
  return is_found;
}

static long status_number(pid_t pid, const char *key) {
  char *const line = find_record(pid, "status", '\n', key);
  const long number = line == NULL ? 0 : strtol(strstr(line, key) + strlen(key), NULL, 10);
  free(line);
  return number;
}

bool ta_running_is_alive(pid_t pid) {
  return status_number(pid, "VmSize:") != 0;
}

/* The path goes through the process's own root, which may be a container's. A copy maps the same
 * file, and is left out. */
static char *prefix_of(pid_t pid) {
  char *const line = find_record(pid, "maps", '\n', TA_CONTROL_SUFFIX "\n");
  const char *const path = line == NULL ? NULL : strchr(line, '/');
  char *prefix = NULL;
  if (path != NULL && strncmp(ta_file_name(path), TA_HEAP_PREFIX, strlen(TA_HEAP_PREFIX)) == 0 &&
      !has_record(pid, "comm", '\n', TA_COPY_NAME))
    prefix = ta_format("/proc/%d/root%.*s", (int)pid,
                       (int)(strlen(path) - strlen(TA_CONTROL_SUFFIX "\n")), path);
  free(line);
  return prefix;
}

static bool descends_from(pid_t pid, pid_t ancestor) {
  for (int i = 0; i < MOST_GENERATIONS && pid > 0 && pid != ancestor; i++)
    pid = (pid_t)status_number(pid, "PPid:");
  return pid == ancestor;
}

static struct ta_running find_descendant(pid_t ancestor) {
  struct ta_running largest = {0, NULL};
  long most_kib = -1;
  DIR *const listing = opendir("/proc");
  for (const struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
    const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
    const long kib = descends_from(pid, ancestor) ? status_number(pid, "VmRSS:") : -1;
    char *const prefix = kib > most_kib ? prefix_of(pid) : NULL;
    if (prefix != NULL) {
      free(largest.prefix);
      largest = (struct ta_running){pid, prefix};
      most_kib = kib;
    }
  }
  if (listing != NULL)
    closedir(listing);
  return largest;
}

static bool has_variable(pid_t pid) {
  return has_record(pid, "environ", '\0', ta_module_variable(TA_MODULE_HEAP));
}

static bool is_our_command(pid_t pid) {
  return has_record(pid, "comm", '\n', "treealloc\n") && has_record(pid, "cmdline", '\0', "heap");
}

json_t *ta_running_command(pid_t pid) {
  json_t *const words = json_array();
  char *const path = ta_format("/proc/%d/cmdline", (int)pid), *word = NULL;
  FILE *const file = fopen(path, "re");
  for (size_t capacity = 0; file != NULL && getdelim(&word, &capacity, '\0', file) > 0;)
    json_array_append_new(words, ta_json_text(word));
  if (file != NULL)
    fclose(file);
  free(word);
  free(path);
  return words;
}

static _Noreturn void advise(pid_t pid) {
  if (!ta_running_is_alive(pid))
    ta_fail(TA_EXIT_FAILURE, "no program is running as process %d", (int)pid);
  if (!has_record(pid, "maps", '\n', "") && errno != 0)
    ta_fail(TA_EXIT_FAILURE, "cannot look at process %d: %s; ask as the user who started it",
            (int)pid, strerror(errno));
  if (has_variable(pid) || is_our_command(pid))
    ta_fail(TA_EXIT_FAILURE,
            "process %d is under 'treealloc heap', but has nothing to show: it runs no OCaml "
            "program that could be attached to, or is a fork that has not allocated yet, or that "
            "command has ended",
            (int)pid);
  json_t *const words = ta_running_command(pid);
  char *line = NULL;
  for (size_t i = 0; i < json_array_size(words); i++) {
    char *const word = ta_shell_word(json_string_value(json_array_get(words, i)));
    ta_append(&line, " ", word);
    free(word);
  }
  ta_fail(TA_EXIT_FAILURE,
          "process %d was not started under 'treealloc heap'. Start it again as\n"
          "  treealloc heap -- %s\nand then give its new pid to --pid",
          (int)pid, line == NULL ? "PROGRAM" : line);
}

struct ta_running ta_running_find(pid_t pid) {
  for (int step = 0; step < PATIENCE_STEPS; step++) {
    struct ta_running found = {pid, prefix_of(pid)};
    if (found.prefix == NULL)
      found = find_descendant(pid);
    if (found.prefix != NULL)
      return found;
    if (!has_variable(pid) && !is_our_command(pid))
      break;
    usleep(STEP_US);
  }
  advise(pid);
}
