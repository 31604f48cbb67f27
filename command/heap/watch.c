#include "command/heap/watch.h"

#include "command/base/text.h"
#include "command/heap/control.h"
#include "command/heap/report.h"
#include "command/launch/preload.h"
#include "command/launch/scratch.h"
#include "command/report/format.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>

struct survey {
  char *largest; /* the prefix of the process that had most live */
  uint64_t score;
  size_t processes;
  int error;
};

/* Calls `visit` with the path, less `suffix`, of each file in `folder` that ends so. */
static void each_file(const char *folder, const char *suffix,
                      void (*visit)(const char *prefix, struct survey *survey),
                      struct survey *survey) {
  DIR *const listing = opendir(folder);
  for (const struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
    const char *const dot = strrchr(entry->d_name, '.');
    if (dot == NULL || strcmp(dot, suffix) != 0)
      continue;
    char *const prefix = ta_format("%s/%.*s", folder, (int)(dot - entry->d_name), entry->d_name);
    visit(prefix, survey);
    free(prefix);
  }
  if (listing != NULL)
    closedir(listing);
}

static void announce_end(const char *prefix, struct survey *survey) {
  struct ta_control *const control = ta_control_open(prefix);
  if (control == NULL)
    return;
  survey->processes++;
  control->is_over = true;
  ta_control_ring(control);
  ta_control_close(control);
}

static void await_copy(const char *prefix, struct survey *survey) {
  (void)survey;
  char *const path = ta_format("%s" TA_COPY_SUFFIX, prefix);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  free(path);
  if (file < 0)
    return;
  flock(file, LOCK_EX);
  close(file);
}

static void compare_process(const char *prefix, struct survey *survey) {
  struct ta_control *const control = ta_control_open(prefix);
  if (control != NULL && control->error != 0)
    survey->error = control->error;
  if (control != NULL && control->sites_score > survey->score) {
    survey->score = control->sites_score;
    free(survey->largest);
    survey->largest = ta_format("%s", prefix);
  }
  ta_control_close(control);
}

static json_int_t score_of(const json_t *snapshot) {
  return ta_number(ta_snapshot_process(snapshot), "score");
}

/* Returns false if the process has left no snapshot. */
static bool describe(json_t *report, const char *prefix) {
  struct ta_control *const control = ta_control_open(prefix);
  json_t *chosen = ta_snapshot_read(prefix, TA_SITES_SUFFIX);
  json_t *rooted = ta_snapshot_read(prefix, TA_ROOTS_SUFFIX);
  if (score_of(rooted) >= score_of(chosen)) {
    json_decref(chosen);
    chosen = rooted;
    rooted = NULL;
  }
  const bool is_known = control != NULL && chosen != NULL;
  if (is_known)
    ta_heap_report_fill(report, control, chosen, ta_snapshot_read(prefix, TA_LAST_SUFFIX), rooted);
  if (is_known && control->finished_snapshots < control->snapshots)
    ta_heap_report_note(report,
                        ta_format("Of %s, %" PRIu64 " did not finish: a copy was killed, or "
                                  "met a thread whose stack it could not read.",
                                  ta_counted((double)control->snapshots, "snapshot").text,
                                  control->snapshots - control->finished_snapshots));
  ta_control_close(control);
  return is_known;
}

static void report_folder(json_t *report, const char *folder) {
  struct survey survey = {0};
  each_file(folder, TA_CONTROL_SUFFIX, announce_end, &survey);
  each_file(folder, TA_COPY_SUFFIX, await_copy, &survey);
  each_file(folder, TA_CONTROL_SUFFIX, compare_process, &survey);
  json_object_set_new(report, "processes", ta_json_count(survey.processes));
  if (survey.largest == NULL || !describe(report, survey.largest)) {
    if (survey.processes > 0 && survey.error == 0)
      ta_heap_report_note(report, ta_format("No snapshot was finished before the program ended."));
  } else if (survey.processes > 1) {
    ta_heap_report_note(report, ta_format("Of %zu OCaml processes, this one had most live data.",
                                          survey.processes));
  }
  if (survey.error != 0)
    ta_heap_report_note(report,
                        ta_format("A snapshot could not be taken: %s.", strerror(survey.error)));
  free(survey.largest);
}

json_t *ta_heap_watch(const struct ta_program *program, char *const *words,
                      struct ta_child *child) {
  const char *const folder = ta_scratch_create();
  ta_preload_request(TA_MODULE_HEAP, folder);
  *child = ta_program_run(program, words);
  const int status = child->wait_status;
  json_t *const report = ta_heap_report_start("peak");
  json_object_update_new(
      report, json_pack("{so so so}", "command", ta_json_command(words), "exit_status",
                        ta_json_if(WIFEXITED(status), json_integer(WEXITSTATUS(status))), "signal",
                        ta_json_if(WIFSIGNALED(status), json_integer(WTERMSIG(status)))));
  if (WIFSIGNALED(status))
    ta_heap_report_note(report, ta_format("The program was %s, so this is what had been recorded "
                                          "by then.",
                                          ta_killed(WTERMSIG(status)).text));
  report_folder(report, folder);
  char *const obstacle = ta_preload_obstacle(folder, program);
  if (obstacle != NULL)
    ta_heap_report_note(report, obstacle);
  ta_scratch_remove();
  return report;
}
