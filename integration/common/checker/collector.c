#include "integration/common/checker/collector.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/global_roots.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

_Thread_local struct ta_collector ta_collector;

void ta_collection_note(const char *kind, uint64_t number) {
  ta_history_add_collection((struct ta_collection){.kind = kind,
                                                   .number = number,
                                                   .stack = ta_collector.stack,
                                                   .forced = ta_checker.forcing != 0});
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
  ta_global_roots_patrol();
  ta_watch_settle();
  /* Blame for a lost temporary depends on which call of a helper has collected. */
  ta_collector.stack = ta_checker.forcing != 0 ? ta_site_exact(entry) : ta_site_here(entry);
}

void ta_collector_leave(void) {
  ta_collector.depth--;
  ta_memcheck_unmute();
}

bool ta_full_check_is_due(void) {
  static uint64_t collections;
  const uint64_t every = ta_checker.options.check_every;
  return !ta_checker.shut_down && every != 0 && ++collections % every == 0;
}
