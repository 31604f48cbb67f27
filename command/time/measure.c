#include "command/time/measure.h"

#include "command/base/json.h"
#include "command/launch/preload.h"
#include "command/launch/scratch.h"
#include "command/time/collector.h"
#include "timer/system.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { FORMAT_VERSION = 1 };

static uint64_t children_cpu_ns(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
         (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static json_t *describe_run(char *const *words, int status, uint64_t wall_ns, uint64_t cpu_ns) {
  return json_pack("{si so so so so so s[]}", "format_version", FORMAT_VERSION, "command",
                   ta_json_command(words), "exit_status",
                   ta_json_if(WIFEXITED(status), json_integer(WEXITSTATUS(status))), "signal",
                   ta_json_if(WIFSIGNALED(status), json_integer(WTERMSIG(status))), "wall_s",
                   ta_json_seconds(wall_ns), "command_cpu_s", ta_json_seconds(cpu_ns), "notes");
}

json_t *ta_measure(const struct ta_program *program, char *const *words, enum ta_extent extent,
                   struct ta_child *child) {
  struct ta_summary summary = {.wants_timelines = extent >= TA_WITH_TIMELINES};
  const char *const folder = ta_scratch_create();
  ta_preload_request(TA_MODULE_TIMER, folder);
  if (extent == TA_WITH_WHOLE_MAP)
    ta_preload_leave_note(folder, TA_WANTS_MAP);
  /* If a shell has started us with exec, its earlier children count as ours. */
  const uint64_t cpu_before_ns = children_cpu_ns();
  summary.start_at = ta_clock_ns(CLOCK_MONOTONIC);
  ta_collector_start(folder, &summary);
  *child = ta_program_run(program, words);
  const uint64_t wall_ns = ta_clock_ns(CLOCK_MONOTONIC) - summary.start_at;
  ta_collector_stop();
  json_t *const report =
      describe_run(words, child->wait_status, wall_ns, children_cpu_ns() - cpu_before_ns);
  if (summary.notes.record_error != 0) /* its loader may have been unable to answer too */
    ta_preload_leave_note(folder, TA_NOTE_ATTACHED);
  char *const obstacle = ta_preload_obstacle(folder, program);
  ta_scratch_remove();
  if (obstacle != NULL)
    json_array_append_new(json_object_get(report, "notes"), ta_json_take_text(obstacle));
  ta_summary_finish(&summary, report);
  return report;
}
