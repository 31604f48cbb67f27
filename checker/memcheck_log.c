#include "checker/memcheck_log.h"

#include "checker/folder.h"
#include "checker/memcheck.h"
#include "checker/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static atomic_uint errors_counted;
static unsigned errors_taken; /* since errors_counted was set */
/* Valgrind counts an error each time, but logs it only the first time. So once the program has
 * outlived an error, which was suppressed, the count may rise while the log stays as it is. */
static bool may_repeat;
static _Thread_local bool explaining;
static long offset;
static pid_t owner; /* a forked child gets a log of its own */

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether to leave a line out of the further stacks of an error, such as where the memory was
 * freed. We keep a few frames of each, and none from return_from_stub on, past which Valgrind
 * cannot unwind. */
static bool is_surplus(const char *text, unsigned *frames) {
  enum { MOST_FRAMES = 6 };
  *frames = starts_with(text, "by 0x") ? *frames + 1 : 0;
  if (strstr(text, ": return_from_stub ") != NULL)
    *frames = MOST_FRAMES;
  return *frames >= MOST_FRAMES;
}

static void add_line(struct ta_memcheck_error *error, const char *line) {
  const char *text = line + strspn(line, " ");
  if (error->what[0] == '\0') {
    if (!starts_with(text, "Thread "))
      snprintf(error->what, sizeof error->what, "%s", text);
  } else if (error->rest[0] == '\0' && (starts_with(text, "at 0x") || starts_with(text, "by 0x"))) {
    ta_trace_add(&error->trace, strtoull(text + strlen("at "), NULL, 16));
  } else if (*text != '\0' && !is_surplus(text, &error->rest_frames)) {
    if (starts_with(text, "Address 0x"))
      error->address = (const void *)strtoull(text + strlen("Address "), NULL, 16);
    const size_t used = strlen(error->rest);
    if (used + strlen(line) + 4 < sizeof error->rest)
      snprintf(error->rest + used, sizeof error->rest - used, "\n %s", line);
  }
}

/* Reads the next error, from between its two marker lines. Each line of the log starts with
 * "==PID== ". */
static bool read_error(FILE *log, struct ta_memcheck_error *error) {
  bool inside = false;
  *error = (struct ta_memcheck_error){0};
  for (char line[1024]; fgets(line, sizeof line, log) != NULL;) {
    line[strcspn(line, "\n")] = '\0';
    const char *text = strstr(line, "== ");
    if (text == NULL)
      continue;
    text += strlen("== ");
    if (inside && strcmp(text, TA_ERROR_END) == 0)
      return true;
    if (inside)
      add_line(error, text);
    inside |= strcmp(text, TA_ERROR_BEGIN) == 0;
  }
  return false;
}

/* Tells `treealloc check` which errors it need not show. */
static void note_progress(void) {
  const int file = ta_folder_open(TA_SEEN_FILE, O_WRONLY | O_CREAT | O_TRUNC);
  if (file >= 0) {
    dprintf(file, "%ld\n", offset);
    close(file);
  }
}

/* A forked child inherits the count of errors, but those are in its parent's log. */
static void start_in_child(void) {
  errors_counted = ta_memcheck_error_count();
  errors_taken = 0;
  may_repeat = errors_counted != 0;
  offset = 0;
}

void ta_memcheck_log_start(void) {
  if (ta_memcheck_mode == TA_MEMCHECK_LOGS && pthread_atfork(NULL, NULL, start_in_child) != 0)
    ta_out_of_memory();
}

bool ta_memcheck_count_has_changed(void) {
  return ta_memcheck_error_count() != errors_counted;
}

/* Whether Valgrind may have failed to write to the log, which it does in silence. `log` is NULL if
 * opening it has just failed. If it exists all the same, `treealloc check` will read it. */
static bool may_have_lost_errors(FILE *log) {
  struct statvfs disk;
  if (log == NULL)
    return errno == ENOENT;
  return !may_repeat ||
         (fstatvfs(fileno(log), &disk) == 0 && disk.f_blocks != 0 && disk.f_bavail == 0);
}

static void describe_lost_error(struct ta_memcheck_error *error) {
  *error = (struct ta_memcheck_error){
      .what = "Valgrind found an error, but could not write it to its log",
      .rest = "\n  The temporary folder is full or gone: set TMPDIR to a place with room, and run "
              "again."};
}

bool ta_memcheck_next_error(struct ta_memcheck_error *error) {
  /* Counted first: another thread may add one while we read. */
  const unsigned errors = ta_memcheck_error_count();
  if (owner != getpid())
    offset = 0;
  owner = getpid();
  const int file = ta_folder_open(TA_LOG_FILE, O_RDONLY);
  FILE *log = file < 0 ? NULL : fdopen(file, "r");
  bool found = log != NULL && fseek(log, offset, SEEK_SET) == 0 && read_error(log, error);
  if (found) {
    offset = ftell(log);
    errors_taken++;
    note_progress();
  } else {
    found = errors - errors_counted > errors_taken && may_have_lost_errors(log);
    if (found)
      describe_lost_error(error);
    errors_counted = errors;
    errors_taken = 0;
  }
  may_repeat |= errors != 0 || found;
  if (log != NULL)
    fclose(log);
  explaining = found;
  return found;
}

bool ta_memcheck_is_explaining(void) {
  return explaining;
}
