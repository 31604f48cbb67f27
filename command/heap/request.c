#include "command/heap/request.h"

#include "command/base/failure.h"
#include "command/base/text.h"
#include "command/heap/control.h"
#include "command/heap/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

/* The report of the last request lies beside the process's own files. */
#define BEFORE_SUFFIX ".before"

/* A process that has not begun a snapshot after this many polls is stopped. */
enum { POLL_MS = 100, MOST_IDLE_POLLS = 100 };

static bool has_reached(unsigned counter, unsigned request) {
  return (int)(counter - request) >= 0;
}

static void await_answer(struct ta_control *control, pid_t pid) {
  const uint64_t snapshots = control->snapshots;
  const unsigned request = ++control->asked;
  ta_control_ring(control);
  for (unsigned polls = 0;; polls++) {
    const unsigned heard = control->bell;
    if (has_reached(control->answered, request))
      return;
    if (has_reached(control->refused, request))
      ta_fail(TA_EXIT_FAILURE, "process %d could not take a snapshot: %s", (int)pid,
              control->error != 0 ? strerror(control->error)
                                  : "its copy was killed, or found the heap damaged");
    if (!ta_running_is_alive(pid) || control->is_over)
      ta_fail(TA_EXIT_FAILURE, "process %d has ended, and 'treealloc heap' reports on it",
              (int)pid);
    if (polls > MOST_IDLE_POLLS && control->snapshots == snapshots)
      ta_fail(TA_EXIT_FAILURE, "process %d does not answer; it may be stopped", (int)pid);
    ta_control_wait(control, heard, POLL_MS);
  }
}

/* A report that cannot be kept only leaves the next one without its comparison. */
static void compare_and_keep(json_t *report, int file) {
  json_t *const before = json_loadfd(file, 0, NULL);
  if (ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0)
    json_dumpfd(report, file, JSON_COMPACT);
  if (before != NULL)
    ta_heap_report_compare(report, before);
  json_decref(before);
}

json_t *ta_heap_request(struct ta_running process) {
  struct ta_control *const control = ta_control_open(process.prefix);
  char *const path = ta_format("%s" BEFORE_SUFFIX, process.prefix);
  const int before =
      control == NULL ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
  free(path);
  if (before < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot open the files of process %d: %s", (int)process.pid,
            strerror(errno));
  if (!control->has_listener)
    ta_fail(TA_EXIT_FAILURE,
            "process %d takes no requests: its system refused it a thread for them",
            (int)process.pid);
  flock(before, LOCK_EX); /* requests take turns */
  json_t *const report = ta_heap_report_start("request");
  json_object_set_new(report, "command", ta_running_command(process.pid));
  await_answer(control, process.pid);
  json_t *const snapshot = ta_snapshot_read(process.prefix, TA_ASKED_SUFFIX);
  if (snapshot == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot read the snapshot of process %d: %s", (int)process.pid,
            strerror(errno));
  /* The executable may have been replaced on the disk since the process started. */
  json_t *const facts = ta_snapshot_process(snapshot);
  json_t *const executable = ta_json_text(ta_string(facts, "executable"));
  json_object_set_new(facts, "executable",
                      ta_json_take_text(ta_format("/proc/%d/exe", (int)process.pid)));
  ta_heap_report_fill(report, control, snapshot, NULL, NULL);
  if (json_is_true(json_object_get(report, "native")))
    json_object_set(report, "executable", executable);
  json_decref(executable);
  compare_and_keep(report, before);
  close(before);
  ta_control_close(control);
  return report;
}
