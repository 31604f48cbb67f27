#include "integration/common/checker/stubs/barrier.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/checker/stubs/remembered.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

enum {
  /* An argument or a result that is larger than this is not scanned as a stub returns. */
  SCANNED_WORDS = 1 << 16,
  /* Global roots are scanned after this many first minor collections, then once in this many. */
  ROOTS_ALWAYS_SCANNED = 128,
  /* A scan of the whole heap is costly, so it has a budget, `credit_words`. That starts at
   * FIRST_CREDIT_WORDS, and grows by one word for each ALLOCATED_PER_SCANNED that are allocated. */
  ALLOCATED_PER_SCANNED = 16,
  FIRST_CREDIT_WORDS = 1 << 22,
};

static size_t credit_words = FIRST_CREDIT_WORDS;

/* Guesses who stored `young` in `holder`: the latest stub that was given both; or else the
 * function that allocated `young`; or else the latest stub that was given `holder`. */
static uintptr_t who_stored(ta_word holder, ta_word young) {
  const bool too_large_to_clear = Wosize_val((value)holder) >= SCANNED_WORDS;
  uintptr_t culprit = ta_recent_given(holder, young, too_large_to_clear);
  if (culprit == 0)
    culprit = ta_culprit_in_c_at(ta_story_of((const void *)young).born);
  return culprit != 0 ? culprit : ta_recent_given(holder, holder, too_large_to_clear);
}

void ta_barrier_check_field(const ta_word *block, const ta_word *field, uintptr_t suspect) {
  const bool spent = ta_area_is_spent((const void *)*field);
  if (!spent && ta_is_remembered(field))
    return;
  if (spent && *field == ta_checker.stale_result) {
    ta_report_stale(*field, ta_checker.stale_result_of, "was returned");
    return;
  }
  (spent ? ta_found : ta_found_survivable)(
      (struct ta_finding){.fault = TA_MISSING_BARRIER,
                          .address = field,
                          .culprit =
                              suspect != 0 ? suspect : who_stored((ta_word)Val_hp(block), *field),
                          .inferred = suspect == 0},
      "field %td of an old block holds the young value %p, %s", field - block - 1,
      (const void *)*field,
      spent ? "which a minor collection has since moved or freed"
            : "but the minor collector does not know of it");
  if (!spent)
    ta_remember((value *)field);
}

static void check_block(const ta_word *block, uintptr_t suspect) {
  for (size_t i = ta_first_value_word(block); i < ta_words(*block); i++) {
    if (Is_long(block[i]))
      continue;
    if (ta_area_holds((const void *)block[i]))
      ta_barrier_check_field(block, block + i, suspect);
    else if (ta_is_naked(block[i]))
      ta_report_naked(block, block + i, suspect, "");
  }
}

static uintptr_t scan_suspect;

static void scan_block(ta_word *block) {
  if (ta_major_is_scanned(block))
    check_block(block, scan_suspect);
}

/* Checks every old block, if the budget allows. Returns whether it did. */
static bool scan_heap(uintptr_t suspect) {
  const size_t cost_words = ta_major_used_words();
  if (credit_words < cost_words)
    return false;
  credit_words -= cost_words;
  scan_suspect = suspect;
  return ta_major_walk(scan_block);
}

void ta_barrier_before_minor(void) {
  credit_words += (size_t)(Caml_state->young_end - Caml_state->young_ptr) / ALLOCATED_PER_SCANNED;
  scan_heap(0);
  ta_remembered_forget();
}

static void check_global_root(value root, const volatile value *place) {
  if (Is_long(root) || !ta_area_is_spent((void *)root))
    return;
  const struct ta_story story = ta_story_of((void *)root);
  const uintptr_t maker = ta_culprit_in_c_at(story.born);
  ta_found((struct ta_finding){.fault = TA_MISSING_BARRIER,
                               .story = story,
                               .culprit = maker != 0
                                              ? maker
                                              : ta_recent_given((ta_word)root, (ta_word)root, true),
                               .inferred = true},
           "the generational root at %p was given a young value without "
           "caml_modify_generational_global_root",
           (const void *)place);
}

void ta_barrier_after_minor(void) {
  const uint64_t collections = ta_minor_collections();
  if (ta_domain_is_alone() &&
      (collections < ROOTS_ALWAYS_SCANNED || collections % ROOTS_ALWAYS_SCANNED == 0))
    ta_host_each_global_root(check_global_root);
}

static void check_value(ta_word word, uintptr_t suspect) {
  ta_word *block = ta_major_block_of_value(word);
  if (block != NULL && ta_major_is_scanned(block) && ta_words(*block) <= SCANNED_WORDS)
    check_block(block, suspect);
}

/* Returns whether the whole heap was scanned. */
static bool check_arguments(const struct ta_stub_call *call, uintptr_t suspect, bool may_scan) {
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
    check_value(call->arguments[i], suspect);
  return may_scan && ta_checker.options.stress != 0 && scan_heap(suspect);
}

void ta_barrier_stub_starts(struct ta_stub_call *call) {
  call->stores_watched = call->watched && ta_domain_is_alone();
  if (call->stores_watched) {
    ta_memcheck_mute();
    /* A fault that is there before this stub runs comes from an earlier call that we did not watch,
     * so this stub is not given as the suspect. */
    call->heap_was_sound = check_arguments(call, 0, true);
    ta_watch_start(call);
    ta_memcheck_unmute();
  } else {
    ta_watch_start(NULL);
  }
  ta_recent_add(call);
}

void ta_barrier_stub_returns(const struct ta_stub_call *call, ta_word result) {
  const bool checked = call->stores_watched && ta_domain_is_alone();
  if (checked) {
    check_value(result, call->function);
    check_arguments(call, call->function, call->heap_was_sound);
  }
  ta_watch_settle();
  ta_recent_end(call, result, checked);
}
