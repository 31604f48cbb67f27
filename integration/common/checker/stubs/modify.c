#include "integration/common/checker/stubs/modify.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/patterns.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

TA_SHARED value caml_array_fill(value array, value offset, value length, value content);
DECLARE_REAL(caml_array_fill);
DECLARE_REAL(caml_modify);
DECLARE_REAL(caml_initialize);

enum { RECENT_BLOCKS = 8 };

/* A finaliser's tail call seems to come from us. */
static bool is_from_stub(uintptr_t caller) {
  return !ta_is_ocaml_code(caller) && (ta_is_outside_caller(caller) ||
                                       (ta_is_checker_code(caller) && ta_collector.finaliser != 0));
}

static void report(enum ta_fault fault, const void *address, const char *what) {
  struct ta_finding finding = ta_caught_in_the_act(fault, 0);
  finding.address = ta_area_holds(address) || ta_major_holds(address) ? address : NULL;
  ta_found(finding, "%s: %p", what, address);
}

/* Finding the start of a large block takes long, so the last few are remembered. */
static const ta_word *old_block_holding(const ta_word *field) {
  static _Thread_local const ta_word *recent[RECENT_BLOCKS];
  static _Thread_local size_t next;
  for (size_t i = 0; i < RECENT_BLOCKS; i++)
    if (field > recent[i] && ta_history_state(recent[i]) == TA_LIVE &&
        field < recent[i] + ta_words(*recent[i]))
      return recent[i];
  const ta_word *block = ta_history_live_below(field, ta_major_words());
  if (block == NULL || field >= block + ta_words(*block) + TA_PROMOTED_ZONE_WORDS)
    return NULL;
  if (ta_words(*block) > Max_young_wosize)
    recent[next++ % RECENT_BLOCKS] = block;
  return block;
}

static void check_content(value content, const char *name) {
  ta_lock_require(name);
  if (ta_collector.finaliser != 0)
    ta_finaliser_check_store((ta_word)content, name);
  if (ta_is_stale((ta_word)content))
    ta_report_stale((ta_word)content, 0, "was stored in a block");
  else if (ta_is_naked((ta_word)content))
    report(TA_NAKED_POINTER, (const void *)content, "this was stored in a block");
}

/* Checks the address that caml_modify was given. One in protected memory is not checked here:
 * the store itself will fault, and access.h explains it. */
static void check_field(const ta_word *field) {
  if (ta_area_is_spent(field) || ta_compaction_left(field) || !ta_lock_is_held())
    return;
  if (ta_host_is_outside(field)) {
    report(TA_MODIFY_OUTSIDE_BLOCK, field, "the address is outside the OCaml heap");
    return;
  }
  const bool old = ta_major_holds(field);
  const ta_word *block = old ? old_block_holding(field) : ta_young_block_holding(field);
  if (block == NULL)
    return;
  if (field >= block + ta_words(*block) || field == block)
    report(TA_OVERFLOW, field, "caml_modify was given an address outside the block's fields");
  else if (ta_tag(*block) >= No_scan_tag)
    report(TA_MODIFY_OUTSIDE_BLOCK, field, "the collector does not scan the block that holds");
  else if (old && *field == TA_UNSET)
    report(TA_MODIFY_UNINITIALISED, field, "the field has no old contents yet");
}

void caml_modify(TA_VOLATILE value *field, value content) {
  if (is_from_stub(TA_CALL_SITE())) {
    check_content(content, __func__);
    check_field((const ta_word *)field);
  }
  ta_watch_saw_store((const ta_word *)field, (ta_word)content);
  REAL(caml_modify)(field, content);
}

void caml_initialize(TA_VOLATILE value *field, value content) {
  if (is_from_stub(TA_CALL_SITE()))
    check_content(content, __func__);
  ta_watch_saw_store((const ta_word *)field, (ta_word)content);
  REAL(caml_initialize)(field, content);
}

/* The runtime's caml_array_fill has the write barrier inlined, so the watch would take its
 * stores for plain ones. The watch therefore ends first. */
value caml_array_fill(value array, value offset, value length, value content) {
  ta_watch_settle();
  return REAL(caml_array_fill)(array, offset, length, content);
}
