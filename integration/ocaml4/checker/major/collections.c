#include "integration/ocaml4/checker/major/collections.h"

#include "checker/memcheck.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

TA_SHARED value caml_gc_stat(value unit);
DECLARE_REAL(caml_gc_stat);
DECLARE_REAL(caml_major_collection_slice);
DECLARE_REAL(caml_finish_major_cycle);
DECLARE_REAL(caml_compact_heap);
DECLARE_REAL(caml_finalise_heap);

void ta_major_leave_collector(void) {
  if (ta_collector.depth == 1 && ta_full_check_is_due())
    ta_full_check(false);
  ta_collector_leave();
}

static void before_major_work(void) {
  ta_collection_note("major cycle", (uint64_t)Caml_state->stat_major_collections + 1);
  /* Where naked pointers are forbidden, the marker follows one and blackens the word before its
   * target, which then passes for a valid header. So we must look for them before marking starts.
   */
  if (TA_FORBIDS_NAKED_POINTERS && caml_gc_phase == Phase_idle && ta_collector.depth == 1)
    ta_full_check(false);
}

void caml_major_collection_slice(intnat work) {
  ta_collector_enter(TA_ENTRY());
  before_major_work();
  REAL(caml_major_collection_slice)(work);
  ta_major_leave_collector();
}

void caml_finish_major_cycle(void) {
  ta_collector_enter(TA_ENTRY());
  before_major_work();
  REAL(caml_finish_major_cycle)();
  ta_major_leave_collector();
}

void caml_compact_heap(intnat policy) {
  ta_collector_enter(TA_ENTRY());
  REAL(caml_compact_heap)(policy);
  ta_major_leave_collector();
}

void caml_finalise_heap(void) {
  ta_collector_enter(TA_ENTRY());
  ta_full_check(false);
  ta_checker.shut_down = true;
  REAL(caml_finalise_heap)();
  ta_major_leave_collector();
}

value caml_gc_stat(value unit) {
  ta_memcheck_mute();
  const value result = REAL(caml_gc_stat)(unit);
  ta_memcheck_unmute();
  return result;
}
