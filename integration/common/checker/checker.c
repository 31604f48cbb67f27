/* Start, exit, and the way to a report. */
#include "integration/common/checker/checker.h"

#include "integration/common/checker/code.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/stubs/stubs.h"
#include "integration/common/checker/young/young.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ta_checker ta_checker;

/* `treealloc check` looks for this in the executable. */
TA_SHARED const char treealloc_check_marker[] = "treealloc-check-runtime-1";

static const char **patterns;
static size_t pattern_count;

static void add_pattern(const char *pattern, size_t length) {
  static size_t capacity;
  patterns = ta_make_room(patterns, pattern_count, &capacity, sizeof *patterns);
  if ((patterns[pattern_count++] = strndup(pattern, length)) == NULL)
    ta_out_of_memory();
}

/* The heap can be walked only by the thread that holds the lock, and between collections. */
static void check_at_exit(void) {
  if (!ta_lock_is_held())
    return;
  ta_access_poll();
  if (ta_checker.shut_down || ta_collector.depth != 0)
    return;
  ta_memcheck_mute();
  ta_young_check_all();
  if (ta_domain_is_alone())
    ta_full_check(false);
  ta_memcheck_unmute();
}

/* Early, because the runtime makes its minor heap before it calls ta_checker_start. */
__attribute__((constructor(101))) static void start(void) {
  const char *folder = secure_getenv(TA_CHECK_FOLDER_VARIABLE);
  ta_checker.options = ta_options_read(add_pattern);
  ta_report_start((struct ta_report_settings){.folder = folder == NULL ? NULL : strdup(folder),
                                              .suppressions = patterns,
                                              .suppression_count = pattern_count,
                                              .stress = ta_checker.options.stress != 0,
                                              .seed = ta_checker.options.seed});
  ta_history_start();
  ta_memcheck_start(folder != NULL);
}

void ta_checker_start(void) {
  ta_code_start();
  ta_hook_noalloc_calls();
  ta_lock_start();
  ta_access_trap();
  atexit(check_at_exit);
}

struct ta_story ta_story_of(const void *address) {
  return ta_area_holds(address) ? ta_young_story(address) : ta_history_story(address);
}

struct ta_finding ta_caught_in_the_act(enum ta_fault fault, uintptr_t otherwise) {
  const struct ta_trace trace = ta_code_trace();
  const uintptr_t culprit = ta_code_c_culprit(&trace);
  return (struct ta_finding){
      .fault = fault, .trace = trace, .culprit = culprit != 0 ? culprit : otherwise};
}

void ta_found(struct ta_finding finding, const char *format, ...) {
  ta_memcheck_mute();
  if (!ta_is_suppressed(finding.culprit) && !ta_is_suppressed(ta_stub_function())) {
    ta_lock_expose_heap();
    char detail[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    finding.detail = detail;
    if (finding.trace.count == 0)
      finding.trace = ta_code_trace();
    if (finding.story.block == NULL && finding.address != NULL)
      finding.story = ta_story_of(finding.address);
    finding.phase = ta_host_phase_name();
    ta_report(&finding);
  }
  ta_memcheck_unmute();
}
