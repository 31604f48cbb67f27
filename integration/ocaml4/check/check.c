/* Start, exit, and the way to a report. */
#include "integration/ocaml4/check/check.h"

#include "checker/memory.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/stubs/stubs.h"
#include "integration/ocaml4/check/young/young.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

DECLARE_REAL(caml_set_allocation_policy);

struct ta_check ta_check;
_Thread_local const void *ta_caller_frame;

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
  if (ta_check.shut_down || ta_check.collecting != 0)
    return;
  ta_memcheck_mute();
  ta_young_check_all();
  ta_full_check(false);
  ta_memcheck_unmute();
}

/* Early, because the runtime makes its minor heap before it chooses a policy. */
__attribute__((constructor(101))) static void start(void) {
  const char *folder = secure_getenv("TREEALLOC_CHECK_DIR");
  ta_check.options = ta_options_read(add_pattern);
  ta_report_start((struct ta_report_settings){.folder = folder == NULL ? NULL : strdup(folder),
                                              .suppressions = patterns,
                                              .suppression_count = pattern_count,
                                              .stress = ta_check.options.stress != 0,
                                              .seed = ta_check.options.seed});
  ta_history_start();
  ta_memcheck_start(folder != NULL);
}

void caml_set_allocation_policy(uintnat policy) {
  if (caml_heap_start == NULL) {
    ta_code_start();
    ta_lock_start();
    atexit(check_at_exit);
  }
  REAL(caml_set_allocation_policy)(policy);
  ta_sweep_interpose();
}

struct ta_story ta_story_of(const void *address) {
  return ta_area_holds(address) ? ta_young_story(address) : ta_history_story(address);
}

static const char *phase_name(void) {
  static const char *const names[] = {[Phase_mark] = "marking",
                                      [Phase_clean] = "cleaning, or starting to sweep",
                                      [Phase_sweep] = "sweeping",
                                      [Phase_idle] = "idle"};
  return caml_gc_phase >= 0 && caml_gc_phase <= Phase_idle ? names[caml_gc_phase] : "unknown";
}

void ta_found(struct ta_finding finding, const char *format, ...) {
  ta_memcheck_mute();
  if (!ta_is_suppressed(finding.culprit) && !ta_is_suppressed(ta_stub_function())) {
    ta_lock_expose_heap();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.detail, sizeof finding.detail, format, arguments);
    va_end(arguments);
    if (finding.trace.count == 0)
      finding.trace = ta_code_trace();
    if (finding.story.block == NULL && finding.address != NULL)
      finding.story = ta_story_of(finding.address);
    finding.phase = phase_name();
    ta_report(&finding);
  }
  ta_memcheck_unmute();
}
