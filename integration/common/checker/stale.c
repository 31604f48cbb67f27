#include "integration/common/checker/stale.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/blame.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"

enum ta_fault ta_stale_fault(const struct ta_story *story) {
  return story->fate == NULL || ta_story_was_moved(story) ? TA_USE_AFTER_MOVE : TA_USE_AFTER_FREE;
}

bool ta_is_stale(ta_word word) {
  return word % sizeof word == 0 && word != 0 &&
         (ta_area_is_spent((void *)word) || ta_compaction_left((void *)word) ||
          ta_history_state((ta_word *)word - 1) == TA_IN_QUARANTINE);
}

static void report_stale(ta_word word, uintptr_t culprit, const struct ta_trace *use, bool in_root,
                         const char *how) {
  ta_memcheck_mute();
  struct ta_finding finding = {.address = (void *)word,
                               .story = ta_story_of((void *)word),
                               .culprit = culprit != 0 ? culprit : ta_culprit_in_c(use)};
  finding.fault = ta_stale_fault(&finding.story);
  ta_blame_stale(&finding, use, in_root);
  ta_memcheck_unmute();
  ta_found(finding, "the stale value %p %s", (void *)word, how);
}

void ta_report_stale(ta_word word, uintptr_t culprit, const char *how) {
  const struct ta_trace use = ta_trace_here();
  report_stale(word, culprit, &use, false, how);
}

void ta_report_stale_root(ta_word word, uintptr_t culprit) {
  const struct ta_trace use = ta_trace_here();
  report_stale(word, culprit, &use, true, "is in a root");
}

void ta_report_stale_field(ta_word word, uintptr_t culprit, ta_stack born) {
  const struct ta_trace use = ta_stack_trace(born);
  report_stale(word, culprit, &use, false, "was stored in a new block");
}
