#include "integration/common/checker/collector.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

_Thread_local struct ta_collector ta_collector;

void ta_collection_note(const char *kind, uint64_t number) {
  ta_history_add_collection(
      (struct ta_collection){kind, number, ta_collector.stack, ta_checker.forcing != 0});
}

void ta_collector_enter(struct ta_entry entry) {
  ta_access_poll();
  ta_memcheck_mute();
  if (ta_collector.depth++ != 0)
    return;
  ta_major_check_unfinished();
  if (ta_is_stand_in())
    return;
  ta_roots_check_left(entry.frame);
  ta_roots_check_contents();
  ta_watch_settle();
  ta_collector.stack = ta_site_here(entry);
}

void ta_collector_leave(void) {
  ta_collector.depth--;
  ta_memcheck_unmute();
}

TA_COLD static void report_roots_left(struct caml__roots_block *roots) {
  ta_found((struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT, .culprit = ta_collector.finaliser},
           "a finaliser has returned, but its local roots are still registered");
  Caml_state->local_roots = roots;
}

void ta_run_finaliser(ta_word *block) {
  if (ta_tag(*block) != Custom_tag || Custom_ops_val(Val_hp(block))->finalize == NULL)
    return;
  struct caml__roots_block *const roots = Caml_state->local_roots;
  ta_collector.finaliser = (uintptr_t)Custom_ops_val(Val_hp(block))->finalize;
  const unsigned depth = ta_memcheck_listen();
  ta_finalise(block);
  ta_access_poll();
  ta_memcheck_restore(depth);
  if (Caml_state->local_roots != roots)
    report_roots_left(roots);
  ta_collector.finaliser = 0;
}

bool ta_full_check_is_due(void) {
  static uint64_t collections;
  const uint64_t every = ta_checker.options.check_every;
  return !ta_checker.shut_down && every != 0 && ++collections % every == 0;
}
