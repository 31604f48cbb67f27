#include "integration/common/checker/violation.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/family.h"

#include <inttypes.h>
#include <stdio.h>

enum ta_role ta_role_of(const ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE)
    return TA_QUARANTINED;
  return state == TA_ZONE ? TA_RED_ZONE : TA_ORDINARY;
}

struct description {
  char text[120];
};

static struct description describe(const ta_word *block) {
  static const char *const roles[] = {
      [TA_ORDINARY] = "", [TA_QUARANTINED] = ", in quarantine", [TA_RED_ZONE] = ", a red zone"};
  struct description description = {"none"};
  if (block != NULL)
    snprintf(description.text, sizeof description.text, "%p, %s, %zu fields, tag %u%s",
             (const void *)block, ta_colour_name(*block), ta_words(*block) - 1, ta_tag(*block),
             roles[ta_role_of(block)]);
  return description;
}

void ta_report_violation(const struct ta_violation *violation, uintptr_t suspect) {
  struct ta_finding finding = {.invariant = violation->invariant,
                               .culprit = suspect,
                               .address = violation->block == NULL ? NULL : violation->address};
  const ta_word *unmarked = violation->invariant == TA_DANGLING_FIELD
                                ? ta_major_block_of_value(*(const ta_word *)violation->address)
                                : NULL;
  if (unmarked != NULL) {
    finding.fault = TA_MISSING_BARRIER;
    finding.culprit = ta_watch_who_dropped(unmarked, violation->block);
    finding.inferred = true;
  } else if (suspect == 0 && (violation->invariant == TA_DANGLING_FIELD ||
                              violation->invariant == TA_INTERIOR_FIELD)) {
    finding.culprit = ta_recent_returned(*(const ta_word *)violation->address);
    finding.inferred = true;
  }
  ta_found(finding,
           "%s%s\n  address: %p\n  in the block at: %s\n  previous neighbour: %s\n"
           "  next neighbour: %s",
           unmarked != NULL ? "marking has missed a live block: " : "", violation->detail,
           violation->address, describe(violation->block).text, describe(violation->previous).text,
           describe(violation->next).text);
}

void ta_major_bad_header(const ta_word *block, uintptr_t suspect) {
  /* The size in the header cannot be trusted, so the neighbours come from the history. */
  const struct ta_story story = ta_history_story(block);
  struct ta_violation violation = {.invariant = TA_TILING,
                                   .address = block,
                                   .block = block,
                                   .previous = ta_history_story(block - 1).block,
                                   .next = story.words == 0 ? NULL : block + story.words};
  snprintf(violation.detail, sizeof violation.detail, "the header was overwritten with %#" PRIxPTR,
           *block);
  ta_report_violation(&violation, suspect);
  caml_fatal_error("treealloc: the heap is corrupt");
}
